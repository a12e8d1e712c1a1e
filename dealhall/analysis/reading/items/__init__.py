"""Hears how a line divides items, as `{seat: {item: quantity}}`, by rules driven by the items' own names."""

from dealhall.analysis.reading.items.split import Split

__all__ = ["Split"]
