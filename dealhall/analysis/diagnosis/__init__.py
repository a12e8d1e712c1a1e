"""Why an agent loses: its play beside a leader's, or beside its own earlier version's."""
