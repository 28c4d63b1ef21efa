"""Facts, entities and the file map, derived from the log."""
