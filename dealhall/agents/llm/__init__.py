"""The agent that plays any game through a language model."""
