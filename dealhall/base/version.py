"""The package's version. The protocol, the journal format and each game's rules have their own."""

VERSION = "0.2.0"
