"""The built-in agents of the bargain game."""
