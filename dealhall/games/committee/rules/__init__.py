"""The rules half of the committee game: Sarker et al., arXiv 2610.31971, and LLM-Deliberation."""
