"""Alembic runs this, inside the transaction of whoever called it."""

from typing import Literal

from alembic import context

from dealhall.hall.migrations import VERSION_TABLE
from dealhall.hall.tables import Row
from dealhall.hall.tables.base import AnyText


def _render(kind: str, item: object, _: object) -> str | Literal[False]:
    return "sa.Text()" if isinstance(item, AnyText) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    version_table=VERSION_TABLE,
    transactional_ddl=True,
    render_as_batch=True,
    render_item=_render,
)
context.run_migrations()
