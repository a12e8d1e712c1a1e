"""Brings other people's transcripts into a journal. The manual describes the formats."""
