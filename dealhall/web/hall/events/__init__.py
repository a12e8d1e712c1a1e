"""Live events in the hall's site, and the games that visitors play against house bots."""
