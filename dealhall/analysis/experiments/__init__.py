"""What a study's factors did: effects, interactions, and the blocks that a next study needs."""
