"""The hub, its journal and its transports. Nothing here names a particular game."""
