"""The record of a run: its store, its typed header, and the replay of its moves through the rules."""
