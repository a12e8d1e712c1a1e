"""The rules: tables, the clearinghouse and the games. No I/O, no clock and no global random state."""
