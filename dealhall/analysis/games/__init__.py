"""What a game measures beyond payoffs."""
