"""`dealhall check`: takes any agent program through the protocol."""
