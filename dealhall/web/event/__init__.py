"""The site of a live event."""
