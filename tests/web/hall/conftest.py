"""Fixtures for the tests of the hall's site."""

from tests.support.postgres import database, postgres

__all__ = ["database", "postgres"]
