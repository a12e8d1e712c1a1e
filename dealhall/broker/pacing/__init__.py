"""The two ways in which moves are gathered: in turns, or on an open floor."""
