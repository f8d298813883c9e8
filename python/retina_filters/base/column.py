"""A column of a table, declared on the field of the result that fills it."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class Column:
    name: str
    unit: str
    meaning: str
    since: int = 1  # the version of its stage in which its definition last changed


def column(unit: str, meaning: str, *, since: int = 1, default: Any = MISSING) -> Any:
    """Marks a dataclass field as a column. The unit is empty for a pure number."""
    return field(default=default, metadata={"unit": unit, "meaning": meaning, "since": since})


def columns_of(result: Any) -> tuple[Column, ...]:
    return tuple(Column(one.name, **one.metadata) for one in fields(result) if one.metadata)
