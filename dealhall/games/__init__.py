"""One folder for each game. Nothing outside imports them: each is reached through its `manifest.py`."""
