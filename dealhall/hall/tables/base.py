"""What all of the hall's tables share. Times are seconds since 1970."""

import time
from enum import StrEnum
from typing import Annotated, Any

from sqlalchemy import JSON, BigInteger, Double, Enum, Integer, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column

# SQLite numbers rows by itself only in a column of this very type.
_INTEGER = BigInteger().with_variant(Integer, "sqlite")

Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[float, mapped_column(default=time.time)]


class Row(DeclarativeBase):
    # A migration can change only a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        int: _INTEGER,
        float: Double,
        str: Text,
        dict[str, Any]: JSON,
        dict[str, int]: JSON,
        list[str]: JSON,
        StrEnum: Enum(StrEnum, native_enum=False, length=20),
    }
