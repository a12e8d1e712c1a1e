"""Scripted players of the duo battle."""
