"""The freight engines of de Avila-Armenta et al., arXiv 2611.15838."""

from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights")
