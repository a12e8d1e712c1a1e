"""The rules half of the bargain game."""
