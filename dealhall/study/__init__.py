"""Reads a study file, checks its agents, and plans its line-ups."""
