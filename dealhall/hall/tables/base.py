"""What all of the hall's tables share. Times are seconds since 1970."""

import re
import time
from enum import StrEnum
from typing import Annotated, Any

from sqlalchemy import JSON, BigInteger, Dialect, Double, Enum, Integer, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, mapped_column

# SQLite numbers rows by itself only in a column of this very type.
_INTEGER = BigInteger().with_variant(Integer, "sqlite")
_JSON = JSON(none_as_null=True)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[float, mapped_column(default=time.time)]


class AnyText(TypeDecorator[str]):
    """PostgreSQL keeps no NUL, and neither database half of a surrogate pair. Both are given U+FFFD."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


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
        str: AnyText,
        dict[str, Any]: _JSON,
        dict[str, int]: _JSON,
        list[int]: _JSON,
        list[str]: _JSON,
        StrEnum: Enum(StrEnum, native_enum=False, length=20),
    }
