"""The commands, one module for each section of the help."""
