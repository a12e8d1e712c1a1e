"""How `frontier_of` works out a frontier without listing every deal."""
