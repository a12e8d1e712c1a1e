"""Everything that is derived from a journal: statistics, result files, transcripts and reports."""
