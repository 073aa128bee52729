"""Rows in JSON as a DataFrame."""

from __future__ import annotations

import datetime
import json
from typing import IO, Any

from . import _values

try:
    import pandas
except ImportError:
    raise ImportError("df() needs pandas. Install it, or read the results with outputs().") from None

CHUNK_BYTES = 1 << 20
EXACT_IN_A_FLOAT = 1 << 53


def read_frame(lines: IO[bytes]) -> pandas.DataFrame:
    """The first line has the columns' types."""
    first = lines.readline().decode()
    types, exactly = json.loads(first), '"decimal"' in first
    columns: dict[str, list[Any]] = {"file": []}
    while chunk := lines.readlines(CHUNK_BYTES):
        rows = _values.parse((b"[" + b",".join(chunk) + b"]").decode(), exactly)
        before = len(columns["file"])
        for names in dict.fromkeys(map(tuple, rows)):
            for name in names:
                if name not in columns:
                    columns[name] = [None] * before
        for name, values in columns.items():
            values += [row.get(name) for row in rows]
    for name, values in columns.items():
        if exactly or types.get(name):
            values[:] = [in_utc(_values.restored(value, types.get(name), exactly)) for value in values]
    return frame_of(columns)


def in_utc(value: Any) -> Any:
    """A column has one time zone."""
    return value.astimezone(datetime.timezone.utc) if getattr(value, "tzinfo", None) else value


def frame_of(columns: dict[str, list[Any]]) -> pandas.DataFrame:
    return pandas.DataFrame({name: pandas.Series(values, dtype=dtype(values)) for name, values in columns.items()})


def dtype(values: list[Any]) -> Any:
    """pandas would make floats of integers that have a gap or a fraction among them, and lose their last digits."""
    kinds = set(map(type, values))
    if kinds == {bool, type(None)}:
        return "boolean"
    if int not in kinds or not kinds <= {int, float, type(None)}:
        return None
    largest = max(map(abs, values if kinds == {int} else (value for value in values if type(value) is int)))
    if float in kinds:
        return "float64" if largest <= EXACT_IN_A_FLOAT else object
    if largest >= 1 << 63:
        return object
    return "Int64" if type(None) in kinds else "int64"
