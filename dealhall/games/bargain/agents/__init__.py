"""The built-in agents of the bargain game."""

# They all need it, and so NumPy. Loaded here, it is loaded once before their processes fork, and not in play.
from dealhall.games.bargain.public import ranking  # noqa: F401
