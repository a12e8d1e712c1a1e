"""The freight engines of de Avila-Armenta et al., arXiv 2611.15838. docs/freight.md describes each."""
