"""Finds the files and packages that belong to an outside agent, without running any of them."""
