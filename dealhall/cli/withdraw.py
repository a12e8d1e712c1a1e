"""dealhall withdraw"""

from pathlib import Path
from typing import Annotated

import typer


def withdraw(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="An event's folder, or an unzipped download.")
    ],
    people: Annotated[
        list[str],
        typer.Argument(
            metavar="PERSON...",
            help="A number, participant id or completion code. To say which: number:3, id:3 or code:3.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR2", help="A new or empty folder for the copy.")],
) -> None:
    """Copy an event without the words and answers of people who withdraw."""
    from dealhall.hosted.withdrawal import copy as withdrawal
    from dealhall.protocol.games import listed

    done = withdrawal.withdraw(folder, people, out)
    who = f"{'people' if done.people[1:] else 'person'} {listed([str(number) for number in done.people])}"
    print(f"{out} is a verified copy without {who}. Their typed moves stay. Removed:")
    print("  their name, participant id, code and token")
    for what, count in done.removed.items():
        print(f"  {what}: {count:,}")
    for number in done.unnamed:
        print(
            f"{folder} does not hold the name of person {number}, so it was not looked for in others' words."
        )
    print("Paraphrases cannot be found. Logs, exports and keys were not copied.")
    print(f"{folder} still holds everything. Delete it, and every earlier download, export and copy.")
