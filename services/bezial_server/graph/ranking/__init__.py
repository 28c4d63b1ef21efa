"""Ordering the facts that a caller sees by how well they answer a query."""
