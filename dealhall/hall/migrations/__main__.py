"""`python -m dealhall.hall.migrations WORDS`: drafts the migration from the last one to today's tables."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from alembic import command

from dealhall.hall.migrations import config_for, revisions, upgrade
from dealhall.hall.storage.database import Database, database_url

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit('Say what changes, as in: python -m dealhall.hall.migrations "Add colours"')
    with tempfile.TemporaryDirectory() as name, closing(Database(database_url(Path(name), None))) as database:
        if revisions():
            upgrade(database)
        with database.writing() as db:
            number = f"{len(revisions()) + 1:04}"
            command.revision(config_for(db.connection()), sys.argv[1], autogenerate=True, rev_id=number)
