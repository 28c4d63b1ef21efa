"""The ordered, append-only log of each space."""
