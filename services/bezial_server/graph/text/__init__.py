"""Markdown as sections, statements and links."""
