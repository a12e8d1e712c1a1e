"""The hall's site."""
