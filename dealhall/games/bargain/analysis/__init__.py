"""What the bargain game adds to analysis."""
