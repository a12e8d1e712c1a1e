"""The ladders' own process: it pairs bots, plays each game as a short run, and rates them."""
