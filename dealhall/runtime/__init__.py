"""Carries out a study: reads it, plans its blocks, starts its agents and runs the hub."""
