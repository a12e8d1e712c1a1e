"""Spreads a run's blocks over several hubs, each a process with agents of its own: here, or through Dask."""
