"""What a function has returned or raised, as replies in tarmill's protocol for resident programs.

The types of an output are its form and, for JSON, the types of `tarmill_values`: ["bytes"], ["text"], ["npy"],
["json", TYPES], ["frame", TYPES] and ["table", TYPES] for an array of rows, and ["rows", TYPES] for a row in each line.
"""

import io
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple

import tarmill_values as values

SAVED = 85  # The exit code of a program that has written a checkpoint.
NOT_NOW = 75
PIECE = 1 << 20
OWN_FOLDER = os.path.dirname(__file__)
PLAIN = (dict, list, str, int, float, bool)
# Its fields, and the function's arguments.
Request = Tuple[Dict[str, Any], Tuple[Any, ...]]
Write = Callable[[List[bytes]], None]


class Reply:
    """The answer to one request. Outputs are sent in pieces as they are made, so they may have any size."""

    def __init__(self, request: Dict[str, Any], calling: Dict[str, Any], write: Write) -> None:
        self.request = request
        self.calling = calling
        self.write = write
        self.lines: List[bytes] = []
        self.waiting = 0
        self.unit = 0
        self.outputs: Dict[str, List[bytes]] = {}
        self.types: List[str] = []

    def returned(self, value: Any) -> List[bytes]:
        """Returns what is left to write."""
        if value is None:
            return [b'{"id":%d}\n' % self.request["id"]]
        if not self.calling["batch"]:
            self.add_unit(value)
            return self.close_line(False)
        for unit, each in enumerate(self.divided(value)):
            if each is not None:
                self.unit = unit
                self.add_unit(each)
                self.close_line(True)
        return self.close_line(False)

    def raised(self, error: BaseException, stderr: Optional[Callable[[bytes], object]] = None) -> List[bytes]:
        fields: Dict[str, Any] = {"id": self.request["id"]}
        code = error.code if isinstance(error, SystemExit) else 1
        if code == SAVED and "resumed" in self.request:
            raise error
        if code == NOT_NOW or values.is_a(error, "tarmill", "TryLater"):
            fields["later"] = getattr(error, "after", None) or True
        if code not in (None, 0):
            fields["error"] = last_line(error) if "later" in fields else explain(error, stderr)
        elif self.lines or self.outputs or self.waiting:
            fields["error"] = "the function exited in the middle of its rows"
        return [values.to_bytes(values.to_json(fields) + "\n")]

    def divided(self, value: Any) -> List[Any]:
        """A value for each unit of a batch. With --returns, a dict of such lists does too."""
        count = len(self.request.get("batch") or self.request["argument"])
        if self.calling["returns"] and isinstance(value, Mapping):
            return [dict(zip(value, each)) for each in zip(*(as_list(items, count) for items in value.values()))]
        return as_list(value, count)

    def add_unit(self, value: Any) -> None:
        if not self.calling["returns"]:
            self.add("result", value)
            return
        if not isinstance(value, Mapping):
            fields = getattr(value, "_fields", None) or getattr(value, "__dataclass_fields__", None)
            if not fields:
                raise TypeError(f"with --returns the function must return a dict, not {type(value).__name__}")
            value = {name: getattr(value, name) for name in fields}
        for name, item in value.items():
            if isinstance(item, str):
                self.append(str(name), item.encode("utf-8", "surrogateescape"), '["text"]')
            elif values.is_array(item) and not item.dtype.hasobject:
                npy = io.BytesIO()
                sys.modules["numpy"].save(npy, item if item.flags.c_contiguous else item.copy("C"), allow_pickle=False)
                self.append(str(name), npy.getvalue(), '["npy"]')
            else:
                self.add(str(name), item)

    def add(self, name: str, value: Any) -> None:
        unusual = type(value) not in PLAIN
        if unusual and isinstance(value, values.BINARY):
            self.append(name, bytes(value), '["bytes"]')
        elif unusual and values.is_table(value):
            self.add_rows(name, "frame" if hasattr(value, "iloc") else "table", values.rows(value))
        elif unusual and isinstance(value, Iterator):
            self.add_rows(name, "rows", flattened(value))
        else:
            text, types = values.encode(value)
            types = types and values.pruned(types)
            self.append(name, values.to_bytes(text + "\n"), types and values.to_json(["json", types]))

    def add_rows(self, name: str, form: str, rows: Iterable[Any]) -> None:
        runs = values.Runs()
        in_lines = form == "rows"
        self.append(name, b"" if in_lines else b"[")
        for row in rows:
            text, types = values.encode(row, spelt_out=bool(runs.last))
            first = runs.last is None
            runs.add(types)
            self.append(name, values.to_bytes(text + "\n" if in_lines else text if first else ", " + text))
        self.append(name, b"" if in_lines else b"]\n", values.to_json([form, values.pruned(runs.types())]))

    def append(self, name: str, data: bytes, types: str = "") -> None:
        self.outputs.setdefault(name, []).append(data)
        if types:
            self.types.append(f"{values.ENCODER.encode(name)}:{types}")
        self.waiting += len(data)
        if self.waiting > PIECE:
            self.write(self.close_line(True))
            self.lines, self.waiting = [], 1

    def close_line(self, more: bool) -> List[bytes]:
        sizes = ",".join([f"{values.ENCODER.encode(name)}:{sum(map(len, of))}" for name, of in self.outputs.items()])
        start = f'{{"id":{self.request["id"]},"unit":{self.unit},"more":{"true" if more else "false"}'
        self.lines.append(values.to_bytes(f'{start},"outputs":{{{sizes}}},"types":{{{",".join(self.types)}}}}}\n'))
        for pieces in self.outputs.values():
            self.lines += pieces
        self.outputs, self.types = {}, []
        return self.lines


def as_list(value: Any, count: int) -> List[Any]:
    value = values.with_names(value)
    if isinstance(value, Iterator) or (values.is_array(value) and value.ndim and not value.dtype.names):
        value = list(value)
    elif not isinstance(value, (*PLAIN, tuple, *values.BINARY)):
        value = values.plain(value)
    if not isinstance(value, (list, tuple)) or len(value) != count:
        found = f"one of {len(value)}" if isinstance(value, (list, tuple)) else "no list"
        raise TypeError(f"with --batch the result must be a list as long as the one given, {count}, but it is {found}")
    return list(value)


def flattened(yielded: Iterable[Any]) -> Iterable[Any]:
    for value in yielded:
        yield from values.rows(value) if type(value) not in PLAIN and values.is_table(value) else [value]


def last_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def explain(error: BaseException, stderr: Optional[Callable[[bytes], object]] = None) -> str:
    """Prints the traceback, less the frames that only lead to the user's code, and returns its last line."""
    frames = error.__traceback__
    while frames and is_own(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    flush_streams()
    text = values.to_bytes("".join(traceback.format_exception(type(error), error, frames)))
    if stderr:
        stderr(text)
    else:
        os.write(2, text)
    return last_line(error)


def is_own(file: str) -> bool:
    return os.path.dirname(file) == OWN_FOLDER or "importlib" in file or "concurrent/futures/" in file


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            stream.flush()  # type: ignore[union-attr]
        except (AttributeError, ValueError):
            pass  # The function has closed it, or put something else in its place.
