"""Spreads a run's blocks over Dask workers, each with a hub and agents of its own, and no shared disk."""
