"""Stored outputs as the values that a function has returned."""

from __future__ import annotations

import importlib
import io
import json
from collections.abc import Iterator
from typing import IO, Any

from . import _values


def read_results(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """From `tarmill export --with-types`."""
    for line in stream:
        header = json.loads(line)
        stored = stream.read(header["size"])
        if len(stored) < header["size"]:
            raise EOFError(f"the result of {header['file']} is cut short")
        yield header["file"], value_of(stored, *header["types"])


def value_of(stored: bytes, form: str, types: Any = "") -> Any:
    if form == "bytes":
        return stored
    if form == "text":
        return stored.decode("utf-8", "surrogateescape")
    if form == "npy":
        return importlib.import_module("numpy").load(io.BytesIO(stored), allow_pickle=False)
    text = (b"[" + b",".join(stored.splitlines()) + b"]" if form == "rows" else stored).decode()
    exactly = bool(types) and '"decimal"' in json.dumps(types)
    value = _values.restored(_values.parse(text, exactly), types, exactly)
    if form == "frame":
        from ._frame import frame_of

        return frame_of({name: [row[name] for row in value] for name in (value[0] if value else ())})
    return importlib.import_module("pyarrow").Table.from_pylist(value) if form == "table" else value
