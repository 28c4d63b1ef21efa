"""What a statement is about: entities, a triple and dates."""
