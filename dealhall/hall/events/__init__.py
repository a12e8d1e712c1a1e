"""Live events in a hall: their studies, as a form makes them, and their folders."""
