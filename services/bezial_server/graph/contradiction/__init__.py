"""Whether two statements can both hold."""
