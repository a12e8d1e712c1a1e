"""What one agent may be shown of a run: its view of each episode, and the bundle that holds them."""
