"""Python's values as JSON and back. What JSON leaves unsaid of a value is in its types, which are JSON too:

    ""                          nothing: the JSON says it all
    "bytes", "date", ...        what a string or a number stands for; see `RESTORERS`
    {"key": TYPES, ...}         an object
    ["list", TYPES, N, TYPES]   a list: N elements of the first types, and so on; the last types hold to its end
    ["array", TYPES, DTYPE]     a NumPy array, with the types of its lists; its shape follows if it is empty

A null is None whatever its types are. Standard library only, Python 3.8 and later.
"""

import binascii
import importlib
import json
import os
import sys
from typing import Any, Callable, Dict, Iterable, Iterator, List, Tuple

CONTAINERS = (dict, list, tuple)
BINARY = (bytes, bytearray, memoryview)
SCALARS = {str, int, bool, type(None)}
ROWS_AT_ONCE = 1024
# The field of a row that holds its types.
ROW_TYPES = "tarmill:types"
ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def is_a(value: Any, module: str, *names: str) -> bool:
    """Whether a value is of one of a module's classes. It cannot be unless the user's code has imported the module."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)


def is_array(value: Any) -> bool:
    """One that its dtype, shape and elements say all about."""
    return is_a(value, "numpy", "ndarray") and not hasattr(value, "mask")


def is_table(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "pyarrow", "Table", "RecordBatch", "RecordBatchReader")


def labelled(labels: Iterable[Any], values: Iterable[Any]) -> Dict[Any, Any]:
    result: Dict[Any, Any] = {}
    for label, value in zip(labels, values):
        if label in result:
            raise TypeError(
                f"the function returned a table or Series with the label {label!r} twice, which a JSON object"
                " cannot hold. Rename it, or return its reset_index()"
            )
        result[label] = value
    return result


def rows(table: Any) -> Iterator[Dict[Any, Any]]:
    """A DataFrame's index gives columns too, unless it only numbers the rows or repeats a column."""
    if not is_a(table, "pandas", "DataFrame"):
        labelled(table.schema.names, table.schema.names)
        for batch in table if is_a(table, "pyarrow", "RecordBatchReader") else [table]:
            for start in range(0, len(batch), ROWS_AT_ONCE):
                yield from batch.slice(start, ROWS_AT_ONCE).to_pylist()
        return
    columns: List[Tuple[Any, Any]] = []
    for level, name in enumerate(table.index.names):
        labels = table.index.get_level_values(level)
        if name is None and table.index.nlevels > 1:
            columns.append((f"level_{level}", labels))
        elif name is None and (labels.dtype.kind not in "iu" or labels.tolist() != list(range(len(labels)))):
            columns.append(("index", labels))
        elif name is not None and not (name in table.columns and table[name].tolist() == labels.tolist()):
            columns.append((name, labels))
    columns += [(name, column.iloc) for name, column in table.items()]
    names = [name for name, _ in columns]
    for start in range(0, len(table), ROWS_AT_ONCE):
        labelled(names, names)
        for row in zip(*(values[start : start + ROWS_AT_ONCE].tolist() for _, values in columns)):
            yield dict(zip(names, row))


def duration(nanoseconds: int) -> str:
    """ISO 8601, as pandas spells it."""
    seconds, fraction = divmod(nanoseconds, 10**9)
    rest = f"{seconds % 60}.{fraction:09}".rstrip("0").rstrip(".")
    return f"P{seconds // 86400}DT{seconds // 3600 % 24}H{seconds // 60 % 60}M{rest}S"


def from_numpy(value: Any) -> Any:
    """As `tolist`, which would turn times that Python's own types cannot hold into bare integers."""
    kind = value.dtype.kind
    if kind not in "mM" and not value.dtype.names:
        return float(value) if kind == "f" and value.ndim == 0 else value.tolist()
    if is_a(value, "numpy", "ndarray"):
        return list(value) if value.ndim else value[()]
    if value.dtype.names:
        return [value[name] for name in value.dtype.names]
    if not isinstance(value.item(), int):
        return value.item()
    if kind == "m":
        return duration(int(value.astype("m8[ns]").astype("int64")))
    coarse = value.astype("M8[us]")
    return coarse.item() if coarse == value and not isinstance(coarse.item(), int) else str(value)


def is_missing(value: Any) -> bool:
    return value is None or any(value is getattr(sys.modules.get("pandas"), name, None) for name in ("NA", "NaT"))


def plain(value: Any) -> Any:
    """Turns a value that JSON does not know into one that is nearer to it."""
    if isinstance(value, BINARY):
        return binascii.b2a_base64(bytes(value), newline=False).decode()
    if is_table(value):
        return list(rows(value))
    if is_a(value, "pandas", "Series"):
        return labelled(value.index.tolist(), value.tolist())
    if is_a(value, "pandas", "Period", "Interval"):
        return str(value)
    if is_missing(value):
        return None
    if is_a(value, "numpy", "ndarray", "generic"):
        return from_numpy(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if is_a(value, "datetime", "timedelta"):
        return duration(1000 * (value // value.resolution))
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"the function returned a {type(value).__name__}, which cannot be written as JSON")


def with_names(value: Any) -> Any:
    """Makes a dict of each namedtuple, which the encoder would take for a list. All else stays the same object."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return with_names(dict(zip(value._fields, value)))
    if not isinstance(value, CONTAINERS):
        return value
    items = value.values() if isinstance(value, dict) else value
    if not any(issubclass(kind, CONTAINERS) for kind in set(map(type, items))):
        return value
    return dict(zip(value, map(with_names, items))) if isinstance(value, dict) else list(map(with_names, items))


def to_json(value: Any) -> str:
    """The encoder has no hook for keys or for exact numbers, so what it refuses is taken apart here."""
    try:
        return ENCODER.encode(value)
    except (TypeError, ValueError):
        if isinstance(value, int):  # too long to print
            raise
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_key(key)}: {to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(to_json, value)) + "]"
    if is_a(value, "decimal", "Decimal") and value.is_finite():
        return str(value)
    if isinstance(value, float) or is_a(value, "decimal", "Decimal"):
        # JSON has no word for infinity, but its readers take a number this large for it.
        return "null" if "nan" in str(value).lower() else "1e999" if value > 0 else "-1e999"
    return to_json(with_names(plain(value)))


def to_key(key: Any) -> str:
    if isinstance(key, BINARY):
        raise TypeError("the function returned a dict with bytes for a key, which JSON cannot hold. Decode the key")
    text = to_json(key)
    return text if text.startswith('"') else ENCODER.encode(text)


def to_bytes(text: str) -> bytes:
    """A lone surrogate becomes \\udcXX, which is also how JSON spells it."""
    return text.encode("utf-8", "backslashreplace")


def types_of(value: Any) -> Any:
    """With None for what is null, and with all that is plain spelt out, so that they can be `merged`."""
    if isinstance(value, (str, int, float)):
        return "" if value == value else None
    if isinstance(value, dict):
        return {key if type(key) is str else json.loads(to_key(key)): types_of(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        if set(map(type, value)) <= SCALARS:
            return ["list", "" if any(item is not None for item in value) else None]
        runs = Runs()
        for item in value:
            runs.add(types_of(item))
        return runs.types()
    if isinstance(value, BINARY):
        return "bytes"
    if is_missing(value):
        return None
    if is_array(value) and not value.dtype.names:
        inner = "" if value.dtype.kind in "biufU" else types_of(with_names(from_numpy(value)))
        return ["array", inner, value.dtype.str] + ([] if value.size else [list(value.shape)])
    for name in ("datetime", "date", "time", "timedelta"):
        if is_a(value, "datetime", name):
            return name
    if is_a(value, "decimal", "Decimal"):
        return "decimal"
    nearer = plain(value)
    if is_a(value, "numpy", "datetime64", "timedelta64") and isinstance(nearer, str):
        return "datetime" if value.dtype.kind == "M" else "timedelta"
    return types_of(with_names(nearer))


class Unmergeable(Exception):
    pass


def merged(first: Any, second: Any) -> Any:
    """The types that fit the values of both."""
    if first is None or second is None or first == second:
        return second if first is None else first
    if isinstance(first, dict) and isinstance(second, dict):
        return {**first, **{key: merged(first.get(key), types) for key, types in second.items()}}
    if all(isinstance(types, list) and len(types) == 2 for types in (first, second)):
        return ["list", merged(first[1], second[1])]
    raise Unmergeable


class Runs:
    """The types of a list, as its elements come."""

    # Elements whose keys are data would have one run grow, and be copied, without end.
    MOST_KEYS = 1000

    def __init__(self) -> None:
        self.closed: List[Any] = []
        self.last: Any = None
        self.count = 0

    def add(self, types: Any) -> None:
        try:
            if isinstance(self.last, dict) and len(self.last) > self.MOST_KEYS and types != self.last:
                raise Unmergeable
            self.last = merged(self.last, types)
        except Unmergeable:
            self.closed += [self.last, self.count]
            self.last, self.count = types, 0
        self.count += 1

    def types(self) -> List[Any]:
        return ["list", *self.closed, self.last]


def pruned(types: Any) -> Any:
    """Without what is plain."""
    if isinstance(types, dict):
        return {key: kept for key, kept in zip(types, map(pruned, types.values())) if kept} or ""
    if isinstance(types, list) and types[0] == "list":
        runs = [part if isinstance(part, int) else pruned(part) for part in types[1:]]
        return ["list", *runs] if any(runs[::2]) else ""
    return ["array", pruned(types[1]), *types[2:]] if isinstance(types, list) else types or ""


def encode(value: Any, spelt_out: bool = False) -> Tuple[str, Any]:
    """The JSON and the types. Those are just "" for a plain value, unless they are to be `spelt_out`."""
    value = with_names(value)
    try:
        return ENCODER.encode(value), types_of(value) if spelt_out else ""
    except (TypeError, ValueError):
        return to_json(value), types_of(value)


def encode_row(row: Dict[Any, Any]) -> bytes:
    """A line for `--rows --records json`."""
    text, types = encode(row)
    return to_bytes(f"{text[:-1]}{', ' if row else ''}{to_json({ROW_TYPES: pruned(types) or {}})[1:]}\n")


def parse(text: str, exactly: bool) -> Any:
    """If it is read `exactly`, as decimals need it, the value has to be `restored` in the same way."""
    return json.loads(text, parse_float=importlib.import_module("decimal").Decimal) if exactly else json.loads(text)


def restored(value: Any, types: Any, exactly: bool = False) -> Any:
    if value is None or not (types or exactly):
        return value
    if isinstance(types, list) and types[0] == "array":
        return to_array(value, types, exactly)
    if isinstance(value, dict):
        return {key: restored(item, types and types.get(key), exactly) for key, item in value.items()}
    if isinstance(value, list):
        return [restored(item, each, exactly) for item, each in zip(value, each_of(types))]
    if types:
        return RESTORERS[types](value)
    return value if isinstance(value, (str, int)) else float(value)


def each_of(types: Any) -> Iterator[Any]:
    """Those of each element of a list."""
    runs = types[1:] if types else [""]
    for own, count in zip(runs[::2], runs[1::2]):
        yield from [own] * count
    while True:
        yield runs[-1]


def to_array(value: Any, types: List[Any], exactly: bool) -> Any:
    numpy = importlib.import_module("numpy")
    dtype = numpy.dtype(types[2])
    # NumPy reads the text of a time to the nanosecond.
    array = numpy.array(restored(value, "" if dtype.kind == "M" else types[1], exactly), dtype)
    return array.reshape(types[3]) if len(types) > 3 else array


def to_datetime(text: str) -> Any:
    """One that Python's own type cannot hold is from pandas or NumPy."""
    if text.partition(".")[2][:7].isdigit() and text.partition(".")[2][6:7]:
        return importlib.import_module("pandas").Timestamp(text)
    try:
        return importlib.import_module("datetime").datetime.fromisoformat(text)
    except ValueError:
        return importlib.import_module("numpy").datetime64(text)


def to_timedelta(text: str) -> Any:
    days, hours, minutes, seconds = text[1:-1].replace("DT", " ").replace("H", " ").replace("M", " ").split()
    if len(seconds.partition(".")[2]) > 6:
        return importlib.import_module("pandas").Timedelta(text)
    return importlib.import_module("datetime").timedelta(int(days), float(seconds), 0, 0, int(minutes), int(hours))


def to_decimal(number: Any) -> Any:
    decimal = importlib.import_module("decimal").Decimal
    return decimal(float(number)) if str(number).lstrip("-") == "1E+999" else decimal(number)


RESTORERS: Dict[str, Callable[[Any], Any]] = {
    "bytes": binascii.a2b_base64,
    "datetime": to_datetime,
    "date": lambda text: importlib.import_module("datetime").date.fromisoformat(text),
    "time": lambda text: importlib.import_module("datetime").time.fromisoformat(text),
    "timedelta": to_timedelta,
    "decimal": to_decimal,
}
