"""Answers from the log, storage and the graph, filtered for the caller."""
