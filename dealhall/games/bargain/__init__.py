"""Bargaining over a case: any issues, private points for each side, and a market if there are more seats."""
