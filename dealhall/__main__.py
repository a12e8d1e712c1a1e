"""`python -m dealhall` is the `dealhall` command."""

from dealhall.cli import main

main()
