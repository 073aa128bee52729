"""Calls one function for each file, by tarmill's protocol for resident programs.

Usage: python3 tarmill_resident.py module:function [REQUEST]. With a request, whose inputs are files, it makes that one
call under the debugger. The variables that KEYWORDS and CALLING name have the keywords, and the options that say how it
is called. Standard library only, Python 3.8 and later.
"""

import importlib
import json
import operator
import os
import sys
import time
import types
from typing import Any, BinaryIO, Callable, Dict, Iterator, List, Tuple

import tarmill_values as values
from tarmill_replies import Reply, Request, Write, explain, flattened, flush_streams

REQUESTS = 3
REPLIES = 4
KEYWORDS = "TARMILL_INTERNAL_KEYWORDS"
CALLING = "TARMILL_INTERNAL_CALLING"
BUFFER = 1 << 16
SCAN = json.JSONDecoder().scan_once  # type: ignore[attr-defined]
ASYNCHRONOUS = (types.CoroutineType, types.AsyncGeneratorType)
OWN_WRAPPERS = ("tarmill_resident.py", "tarmill_function.py")
SEED = b"TARMILL_SEED"
loops: List[Any] = []
seed_variable: List[Any] = []


def load(target: str, keywords: Dict[str, Any], calling: Dict[str, Any]) -> Callable[..., Any]:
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
    function: Callable[..., Any] = operator.attrgetter(name)(importlib.import_module(module))
    if not callable(function):
        raise TypeError(f"{target} is not a function")
    if keywords or calling["inMemory"] or calling["params"]:
        arguments = ["a name", "bytes"] if calling["inMemory"] else ["a path"]
        require_fit(function, arguments, keywords, calling["params"])
    return with_keywords(function, keywords) if keywords else function


def require_fit(
    function: Callable[..., Any], arguments: List[str], keywords: Dict[str, Any], params: List[str]
) -> None:
    import inspect

    try:
        inspect.signature(unwrapped(function), follow_wrapped=bool(keywords)).bind(
            *arguments, **keywords, **dict.fromkeys(params)
        )
    except TypeError as error:
        given = " and ".join(arguments + ["these --arg"] * bool(keywords) + ["these --param"] * bool(params))
        raise TypeError(f"the function cannot be called with {given}: {error}") from None
    except ValueError:
        pass  # A built-in function has no signature.


def unwrapped(function: Any) -> Any:
    """Without the wrappers of this file and of the Python package. A user's own may change how it is called."""
    while os.path.basename(getattr(getattr(function, "__code__", None), "co_filename", "")) in OWN_WRAPPERS:
        function = function.__wrapped__
    return function


def with_keywords(function: Callable[..., Any], keywords: Dict[str, Any]) -> Callable[..., Any]:
    """Each call gets its own, since it may change a list."""
    import copy
    import functools

    return functools.wraps(function, updated=())(
        lambda *arguments, **params: function(*arguments, **params, **copy.deepcopy(keywords))
    )


def c_flusher() -> Callable[[Any], object]:
    """A function of None that flushes what C code has printed, which would otherwise come out with a later file."""
    try:
        import ctypes

        return ctypes.CDLL(None).fflush
    except (ImportError, OSError, AttributeError):
        return lambda _: None


def set_seed(digits: bytes) -> None:
    """As `os.environb[SEED] = digits`, whose C library would keep every value that the variable has ever had."""
    if not seed_variable:
        try:
            import ctypes
        except ImportError:
            os.environb[SEED] = digits
            return
        seed_variable.append(ctypes.create_string_buffer(SEED + b"=", 32))
        ctypes.CDLL(None).putenv(seed_variable[0])
    seed_variable[0].value = SEED + b"=" + digits
    os.environb._data[SEED] = digits  # type: ignore[attr-defined]


def native(value: Any, exactly: bool = False) -> Any:
    """A row with its types; or for a path, the name of the file whose bytes are its UTF-8, whatever the locale."""
    if isinstance(value, list):
        return [native(item, exactly) for item in value]
    if isinstance(value, dict):
        return values.restored(value, value.pop(values.ROW_TYPES, ""), exactly)
    return os.fsdecode(value.encode("utf-8"))


def with_bytes(request: Dict[str, Any], read: Callable[[str], bytes]) -> Tuple[Any, Any]:
    """The name and the data of a call in memory. The inputs are read in their order."""
    if "batch" in request:
        names, contents = zip(*(with_bytes(unit, read) for unit in request["batch"]))
        return list(names), list(contents)
    name = request["name"]
    return name, {member: read(member) for member in request["members"]} if "members" in request else read(name)


def parse(line: bytes) -> Request:
    """The request, and the function's arguments unless those follow it."""
    text = line.decode("utf-8")
    exactly = '"decimal"' in text
    request: Dict[str, Any] = values.parse(text, True) if exactly else SCAN(text, 0)[0]
    if exactly and "params" in request:
        request["params"] = values.restored(request["params"], "", True)
    if not text.isascii() and "dir" in request:
        request["dir"] = native(request["dir"])
    if "argument" in request or "path" in request:
        return request, (native(request.get("argument") or request["path"], exactly),)
    return request, ()


def read_request(line: bytes, stream: BinaryIO) -> Request:
    """As `parse`, with the bytes that follow the line."""
    request, arguments = parse(line)
    if "sizes" not in request:
        return request, arguments
    if "name" in request and "members" not in request:
        return request, (request["name"], read_whole(stream, request["sizes"][0]))
    sizes = iter(request["sizes"])
    return request, with_bytes(request, lambda _: read_whole(stream, next(sizes)))


def read_whole(stream: BinaryIO, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:  # tarmill is gone.
        os._exit(1)
    return data


def awaited(value: Any) -> Any:
    """What an `async def` comes to. All its calls have one loop."""
    if not loops:
        import asyncio

        # Before 3.10, a lock that the module has made belongs to the default loop.
        loops.append(asyncio.get_event_loop() if sys.version_info < (3, 10) else asyncio.new_event_loop())
    if isinstance(value, types.CoroutineType):
        return loops[0].run_until_complete(value)

    def one_by_one() -> Iterator[Any]:
        try:
            while True:
                yield loops[0].run_until_complete(value.__anext__())
        except StopAsyncIteration:
            return

    return one_by_one()


def answer(function: Callable[..., Any], call: Request, calling: Dict[str, Any], write: Write) -> List[bytes]:
    """Makes the call, and returns what is left to write of the reply."""
    request, arguments = call
    reply = None
    if "until" in request and 1000 * time.time() > request["until"]:
        return [b'{"id":%d,"skipped":true}\n' % request["id"]]
    try:
        os.chdir(request["dir"])
        if "resumed" in request:
            os.environ.pop("TARMILL_RESUMED", None)
            os.environ.update({"TARMILL_RESUMED": "1"} if request["resumed"] else {})
        if "seed" in request:
            set_seed(b"%d" % request["seed"])
        value = function(*arguments, **request["params"]) if "params" in request else function(*arguments)
        if value is None:
            return [b'{"id":%d}\n' % request["id"]]
        reply = Reply(request, calling, write)
        return reply.returned(awaited(value) if isinstance(value, ASYNCHRONOUS) else value)
    except BaseException as error:
        return (reply or Reply(request, calling, write)).raised(error)


def debug(target: str, keywords: Dict[str, Any], calling: Dict[str, Any], line: bytes) -> None:
    import pathlib

    request, arguments = parse(line)
    try:
        function = load(target, keywords, calling)
        arguments = arguments or with_bytes(request, lambda name: pathlib.Path(native(name)).read_bytes())
        value = function(*arguments, **request.get("params", {}))
        value = awaited(value) if isinstance(value, ASYNCHRONOUS) else value
        for each in flattened(value) if isinstance(value, types.GeneratorType) else [value] * (value is not None):
            print(repr(each) if calling["returns"] else values.encode(each)[0])
    except Exception as error:
        import pdb

        explain(error)
        pdb.post_mortem(error.__traceback__)
        sys.exit(1)


def serve(target: str, keywords: Dict[str, Any], calling: Dict[str, Any]) -> None:
    os.set_inheritable(REQUESTS, False)
    os.set_inheritable(REPLIES, False)
    # The marks must arrive even if the function leads its output elsewhere.
    stdout, stderr = os.dup(1), os.dup(2)
    forked: List[bool] = []
    os.register_at_fork(after_in_child=lambda: forked.append(True))
    flush_c = c_flusher()
    requests, replies = open(REQUESTS, "rb", BUFFER), open(REPLIES, "wb", BUFFER)

    def write(lines: List[bytes], mark: str = "") -> None:
        """All that has been printed goes before them."""
        flush_streams()
        flush_c(None)
        if forked:  # The function forked, and the child came back too.
            os._exit(0)
        if mark:
            encoded = mark.encode()
            os.write(stdout, encoded)
            os.write(stderr, encoded)
        replies.writelines(lines)
        replies.flush()

    server = None
    if calling["concurrency"] > 1:
        from tarmill_concurrent import Server

        server = Server(calling, write)
    try:
        function = load(target, keywords, calling)
    except BaseException as error:
        write([values.to_bytes(values.to_json({"error": explain(error)}) + "\n")])
        return
    write([b'{"ready":true,"ahead":true}\n'])
    if server:
        server.serve(function, unwrapped(function), (read_request(line, requests) for line in requests))
        return
    for line in requests:
        call = read_request(line, requests)
        write(answer(function, call, calling, write), call[0].get("mark", ""))
        del call  # The next input may be as large.


if __name__ == "__main__":
    given = [json.loads(os.fsencode(os.environ.pop(name, "{}"))) for name in (KEYWORDS, CALLING)]
    if len(sys.argv) > 2:
        debug(sys.argv[1], given[0], given[1], os.fsencode(sys.argv[2]))
    else:
        serve(sys.argv[1], given[0], given[1])
