"""The write path: from a request to an entry in the log."""
