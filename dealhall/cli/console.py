"""The console on which commands draw."""

from rich.console import Console


def plain_console(*, stderr: bool = False) -> Console:
    """Names and messages are users' text, and are never read as markup."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # In a file or a pipe, no name need be folded.
    return console
