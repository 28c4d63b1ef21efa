"""Where graphs are kept: SQLite or Neo4j."""
