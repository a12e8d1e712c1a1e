"""A live event: people join, are seated in markets beside programs, and are seen out again."""
