"""The committee game of Sarker et al., arXiv 2610.31971, and of LLM-Deliberation."""
