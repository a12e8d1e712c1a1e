"""Follows commitments to their end, and finds where the sides stopped understanding each other."""
