"""A copy of an event without the words and answers of those who withdraw."""
