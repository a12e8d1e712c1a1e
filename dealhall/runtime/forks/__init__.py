"""Plays an episode again from a turn, with something changed."""
