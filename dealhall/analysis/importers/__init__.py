"""Brings other people's transcripts into a journal. docs/importing.md describes the formats."""
