"""Importing and exporting a folder of Markdown, as an ordinary client of the gateway."""
