"""Scripted buyers for the allocation game. They let its studies run offline."""
