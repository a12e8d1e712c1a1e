"""The freight market of de Avila-Armenta et al., arXiv 2611.15838."""
