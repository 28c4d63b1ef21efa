"""The public API: identity, permissions, the write path and the feed to the graph."""
