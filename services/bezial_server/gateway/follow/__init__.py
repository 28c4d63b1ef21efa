"""Keeping storage and the graph up with the log."""
