"""What is measured, found and reported for this game alone."""
