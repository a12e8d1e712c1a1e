"""Competitions: a practice ladder until a deadline, and then a final that is an ordinary study."""
