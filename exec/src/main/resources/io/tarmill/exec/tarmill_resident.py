"""Calls one function for each file, by tarmill's protocol for resident programs.

Usage: python3 tarmill_resident.py module:function [ARGUMENT]. With an argument, in JSON, it makes that one call under
the debugger. The keywords are in the variable KEYWORDS names. Standard library only, Python 3.8 and later.
"""

import importlib
import json
import operator
import os
import sys
import traceback
import types
from typing import Any, Callable, Dict, Iterable, List, Tuple

REQUESTS = 3
REPLIES = 4
KEYWORDS = "TARMILL_INTERNAL_KEYWORDS"
CONTAINERS = (dict, list, tuple)
SAVED = 85  # The exit code of a program that has written a checkpoint.


def load(target: str, keywords: Dict[str, Any]) -> Callable[[Any], Any]:
    """Imports `module:function` or `path/to/file.py:function` from the current folder."""
    module, name = target.split(":")
    folder = ""
    if module.endswith(".py"):
        folder, module = os.path.split(module[: -len(".py")])
    # An absolute path, so that no input in an attempt's directory is ever taken for a module.
    sys.path[:] = [os.path.abspath(folder), *(entry for entry in sys.path if entry != os.path.dirname(__file__))]
    sys.argv[1:] = []
    # What was pickled in a script or a notebook looks for its names there, and must not find those of this file.
    sys.modules["__tarmill__"], sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    function: Callable[[Any], Any] = operator.attrgetter(name)(importlib.import_module(module))
    if not callable(function):
        raise TypeError(f"{target} is not a function")
    return with_keywords(function, keywords) if keywords else function


def with_keywords(function: Callable[..., Any], keywords: Dict[str, Any]) -> Callable[[Any], Any]:
    """Refuses keywords that the function does not take. Each call gets its own, since it may change a list."""
    import copy
    import inspect

    try:
        inspect.signature(function).bind("path", **keywords)
    except TypeError as error:
        raise TypeError(f"the function cannot be called with a path and these --arg: {error}") from None
    except ValueError:
        pass  # A built-in function has no signature.
    return lambda argument: function(argument, **copy.deepcopy(keywords))


def c_flusher() -> Callable[[], object]:
    """A function that flushes what C code has printed, which would otherwise come out with a later file."""
    try:
        import ctypes

        fflush = ctypes.CDLL(None).fflush
    except (ImportError, OSError, AttributeError):
        return lambda: None
    return lambda: fflush(None)


def is_a(value: Any, module: str, *names: str) -> bool:
    """Whether a value is of one of a module's classes. It cannot be unless the user's code has imported the module."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)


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


def rows(frame: Any) -> List[Dict[Any, Any]]:
    """A DataFrame's rows. Its index gives columns too, unless it only numbers the rows or repeats a column."""
    columns: List[Tuple[Any, Any]] = []
    for level, name in enumerate(frame.index.names):
        labels = frame.index.get_level_values(level).tolist()
        if name is None and frame.index.nlevels > 1:
            columns.append((f"level_{level}", labels))
        elif name is None and (frame.index.dtype.kind not in "iu" or labels != list(range(len(labels)))):
            columns.append(("index", labels))
        elif name is not None and not (name in frame.columns and frame[name].tolist() == labels):
            columns.append((name, labels))
    columns += [(name, column.tolist()) for name, column in frame.items()]
    return [labelled((name for name, _ in columns), row) for row in zip(*(values for _, values in columns))]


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


def plain(value: Any) -> Any:
    """Turns a value that JSON does not know into one that is nearer to it."""
    if is_a(value, "pandas", "DataFrame"):
        return rows(value)
    if is_a(value, "pandas", "Series"):
        return labelled(value.index.tolist(), value.tolist())
    if is_a(value, "pandas", "Period", "Interval"):
        return str(value)
    if any(value is getattr(sys.modules.get("pandas"), name, None) for name in ("NA", "NaT")):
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


ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
DECODER = json.JSONDecoder()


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
    text = to_json(key)
    return text if text.startswith('"') else ENCODER.encode(text)


def encode(reply: Dict[str, Any]) -> bytes:
    # A lone surrogate becomes \udcXX, which is also how JSON spells it.
    return to_json(reply).encode("utf-8", "backslashreplace") + b"\n"


def explain(error: BaseException) -> str:
    """Prints the traceback, less the frames that only lead to the user's code, and returns its last line."""
    frames = error.__traceback__
    while frames and (frames.tb_frame.f_globals is globals() or "importlib" in frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    os.write(2, text.encode("utf-8", "backslashreplace"))
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def native(value: Any) -> Any:
    """For a path, or each in a list, the name of the file whose bytes are its UTF-8, whatever the locale."""
    if isinstance(value, list):
        return [native(item) for item in value]
    return os.fsdecode(value.encode("utf-8")) if isinstance(value, str) else value


def handle(function: Callable[[Any], Any], request: Dict[str, Any]) -> bytes:
    try:
        os.chdir(native(request["dir"]))
        if request.get("resumed"):
            os.environ["TARMILL_RESUMED"] = "1"
        elif "resumed" in request:
            os.environ.pop("TARMILL_RESUMED", None)
        result = with_names(function(native(request.get("argument", request["path"]))))
        return b'{"id": %d}\n' % request["id"] if result is None else encode({"id": request["id"], "result": result})
    except BaseException as error:
        if isinstance(error, SystemExit) and error.code in (None, 0):
            return encode({"id": request["id"]})
        if isinstance(error, SystemExit) and error.code == SAVED and "resumed" in request:
            raise
        flush_streams()
        return encode({"id": request["id"], "error": explain(error)})


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream is not None and not getattr(stream, "closed", False):
            getattr(stream, "flush", lambda: None)()


def debug(target: str, keywords: Dict[str, Any], argument: Any) -> None:
    try:
        result = load(target, keywords)(native(argument))
        if result is not None:
            print(to_json(with_names(result)))
    except Exception as error:
        import pdb

        flush_streams()
        explain(error)
        pdb.post_mortem(error.__traceback__)
        sys.exit(1)


def serve(target: str, keywords: Dict[str, Any]) -> None:
    os.set_inheritable(REQUESTS, False)
    os.set_inheritable(REPLIES, False)
    own_id = os.getpid()
    flush_c = c_flusher()
    with open(REQUESTS, "rb") as requests, open(REPLIES, "wb") as replies:

        def send(line: bytes) -> None:
            flush_streams()
            flush_c()
            if os.getpid() != own_id:  # The function forked, and the child came back too.
                os._exit(0)
            replies.write(line)
            replies.flush()

        try:
            function = load(target, keywords)
        except BaseException as error:
            send(encode({"error": explain(error)}))
            return
        send(encode({"ready": True}))
        for line in requests:
            send(handle(function, DECODER.decode(line.decode("utf-8"))))


if __name__ == "__main__":
    given = json.loads(os.fsencode(os.environ.pop(KEYWORDS, "{}")))
    (debug if len(sys.argv) > 2 else serve)(sys.argv[1], given, *(json.loads(os.fsencode(w)) for w in sys.argv[2:]))
