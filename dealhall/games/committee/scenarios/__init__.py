"""Reads other people's committee scenarios."""
