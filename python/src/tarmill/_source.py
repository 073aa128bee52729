"""Turns a source into the words of a command line, and a list or a table into what that reads from stdin."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Mapping
from typing import IO, Any, Union

from . import _values
from ._arguments import Location, location
from ._errors import TarmillError

# A DataFrame and an Arrow table are among the iterables.
Source = Union[Location, Iterable[Any]]


def prepare(source: Source, options: Mapping[str, Any]) -> tuple[str, dict[str, Any], IO[bytes] | None]:
    """The source's word, the options with those that it implies, and the file for stdin."""
    if isinstance(source, (str, os.PathLike)):
        return location(source), dict(options), None
    if isinstance(source, (Mapping, bytes)) or not (isinstance(source, Iterable) or _values.is_table(source)):
        raise TarmillError(
            f"a {type(source).__name__} is no source. Give a path, a list of paths or dicts, or a table."
        )
    stdin = tempfile.TemporaryFile()
    try:
        are_rows = write(_values.rows(source) if _values.is_table(source) else in_order(source), stdin)
    except BaseException:
        stdin.close()
        raise
    stdin.seek(0)
    # What is no longer in the list is not wanted in the results.
    implied = {"rows": True, "records": "json"} if are_rows else {"list": True}
    return "-", {**implied, "prune": not options.get("keep_gone"), **options}, stdin


def in_order(items: Iterable[Any]) -> Iterable[Any]:
    """That of a set would differ from one Python to the next."""
    return sorted(items, key=str) if isinstance(items, (set, frozenset)) else items


def write(items: Iterable[Any], out: IO[bytes]) -> bool:
    """Returns whether they are rows."""
    are_rows = None
    for place, item in enumerate(items):
        are_rows = isinstance(item, Mapping) if are_rows is None else are_rows
        if not isinstance(item, Mapping if are_rows else (str, os.PathLike)):
            raise TarmillError(
                f"item {place} of the source is a {type(item).__name__}. Give only paths and addresses, or only dicts."
            )
        out.write(row(dict(item), place) if isinstance(item, Mapping) else address(os.fsdecode(item), place))
    if are_rows is None:
        raise TarmillError("the source is empty. Give at least one path or row.")
    return are_rows


def row(fields: dict[Any, Any], place: int) -> bytes:
    try:
        return _values.encode_row(fields)
    except TypeError as error:
        raise TarmillError(
            f"row {place} of the source: {str(error).replace('the function returned', 'it has')}."
        ) from None


def address(text: str, place: int) -> bytes:
    if not text or not set(text).isdisjoint("\n\r\0") or _values.to_bytes(text).decode() != text:
        raise TarmillError(f"item {place} of the source, {text!r}, cannot stand in a list. Give its folder instead.")
    whole = text if "://" in text else os.path.abspath(os.path.expanduser(text))
    return ('"' + whole.replace('"', '""') + '"\n').encode()
