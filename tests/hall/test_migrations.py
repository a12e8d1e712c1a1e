"""The migrations make the tables that the code has, on both databases, whole or not at all."""

import shutil
from contextlib import closing

import pytest
from sqlalchemy import inspect, select, text

from dealhall.base.errors import UserError
from dealhall.hall import migrations
from dealhall.hall.home import Settings, claim, look_into
from dealhall.hall.storage.backup import back_up
from dealhall.hall.storage.database import Database, database_url
from dealhall.hall.storage.restore import restore
from dealhall.hall.tables import Case, Ladder, Row

# SQLite must make anew a table to which rows refer.
NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9999", "{last}"

def upgrade():
    with op.batch_alter_table("ladders") as ladders:
        ladders.add_column(sa.Column("colour", sa.Text(), nullable=False, server_default="red"))
        ladders.alter_column("game", nullable=True)
    {then}
"""


def schema(database):
    with database.reading() as db:
        seen = inspect(db.connection())
        sql = (
            dict(db.execute(text("select name, sql from sqlite_master")).all()) if database.is_sqlite else {}
        )
        return {
            table: [
                "AUTOINCREMENT" in sql.get(table, ""),
                {one["name"]: one | {"type": str(one["type"])} for one in seen.get_columns(table)},
                seen.get_pk_constraint(table),
                *(
                    {one["name"]: str(one) for one in part(table)}
                    for part in (seen.get_foreign_keys, seen.get_unique_constraints, seen.get_indexes)
                ),
            ]
            for table in seen.get_table_names()
            if table != migrations.VERSION_TABLE
        }


@pytest.mark.filterwarnings("error")  # Of a cycle of foreign keys, in which no backup could be copied.
def test_the_migrated_schema_is_that_of_the_tables(tmp_path, database, request):
    other = database and request.getfixturevalue("postgres").new_database()
    with (
        claim(Settings(data=tmp_path / "hall", database=database)) as hall,
        closing(Database(database_url(tmp_path, other))) as direct,
    ):
        with direct.writing() as db:
            Row.metadata.create_all(db.connection(), Row.metadata.sorted_tables)
        assert schema(hall.database) == schema(direct), "See dealhall/hall/migrations/__init__.py"


@pytest.mark.postgres
@pytest.mark.parametrize("on_postgres", [False, True])
def test_an_upgrade_is_whole_or_nothing_and_a_backup_goes_forward_but_never_back(
    tmp_path, postgres, on_postgres, monkeypatch
):
    settings = Settings(data=tmp_path / "hall", database=postgres.new_database() if on_postgres else None)
    with claim(settings) as hall, hall.writing() as db:
        db.add(Ladder(game="bargain", public=True))
        db.flush()
        db.add(Case(ladder_id=1, name="one", rules={}, seats={}, episodes=1))
    before, last = schema(hall.database), migrations.revisions()[-1]
    later = shutil.copytree(migrations.FOLDER, tmp_path / "100% later")
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "FOLDER", later)
        for failure in ("op.execute('drop table nothing')", "op.execute('delete from ladders')"):
            (later / "versions/9999_next.py").write_text(NEXT.format(last=last, then=failure))
            with pytest.raises(UserError), claim(settings):
                pass
            assert schema(hall.database) == before
        (later / "versions/9999_next.py").write_text(NEXT.format(last=last, then=""))
        with look_into(settings.data, settings.database) as old:
            back_up(old, tmp_path / "old")
        restored = Settings(data=tmp_path / "new", database=None if on_postgres else postgres.new_database())
        restore(tmp_path / "old", restored.data, restored.database)
        for one in (restored, settings):
            with claim(one) as new, new.reading() as db:
                assert db.execute(select(Case.name, text("colour")).join(Ladder)).all() == [("one", "red")]
                back_up(new, tmp_path / "later")
    hall.close()
    with pytest.raises(UserError, match="later release"), claim(settings):
        pass
    with pytest.raises(UserError, match="later release"):
        restore(tmp_path / "later", tmp_path / "back", None)
