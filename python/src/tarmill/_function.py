"""Saves a function as a module that `--python` can call on any machine."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ._credentials import Credentials
from ._errors import TarmillError
from ._imports import own_modules
from ._pickle import StablePickler

TARGET = "tarmill_function:run"
# The job stores this for a keyword whose value is in the pickle, so that a retry cannot do without it.
PICKLED = "(pickled)"
DEEPEST_PATH = 8
MODULE = """\
# Written by the Python package of tarmill.
import base64, functools, linecache, pickle

TARMILL_IMPORTS = {imports!a}

for name, lines in {sources!a}.items():
    linecache.cache[name] = (0, None, lines, name)
function, pickled = pickle.loads(base64.b64decode({pickled!r}))

@functools.wraps(function, updated=())
def run(*arguments, **keywords):
    for name, value in keywords.items():
        if value == {mark!r}:
            if name not in pickled:
                raise TypeError(f"the job was started with {{name}} in args. Give that to retry too")
            keywords[name] = pickled[name]
    return function(*arguments, **keywords)
"""
# The module's text is part of the job's version, so only a job that needs this has it.
WITH_CREDENTIALS = MODULE.replace(
    "function, pickled = pickle.loads(base64.b64decode({pickled!r}))",
    """
import io, os

class Unpickler(pickle.Unpickler):
    def persistent_load(self, pieces):
        before, name, after, is_bytes = pieces
        return before + os.environ[name].encode("latin-1") + after if is_bytes else before + os.environ[name] + after

function, pickled = Unpickler(io.BytesIO(base64.b64decode({pickled!r}))).load()""",
)


def save(function: Callable[..., Any], keywords: dict[str, Any], credentials: Credentials, job: str) -> list[str]:
    """Returns what to ship. The module stays, one for each job, since `retry` and `debug` read shipped files anew."""
    pickler = StablePickler(credentials)
    try:
        pickled = pickler.dumps((function, keywords))
    except Exception as error:
        raise TarmillError(
            f"the function cannot be sent to other processes: {error}. Have it make such an object itself,"
            " and not take it from a global variable or from args."
        ) from error
    sources = {name: [credentials.struck(line) for line in lines] for name, lines in pickler.sources.items()}
    module = (WITH_CREDENTIALS if credentials.used else MODULE).format(
        sources=sources,
        pickled=base64.b64encode(pickled),
        mark=PICKLED,
        imports=sorted(
            {name.partition(".")[0] for name in pickler.modules} - {"", "__main__", "tarmill", "cloudpickle"}
        ),
    )
    return [write(job, "tarmill_function.py", module), *own_modules(pickler.modules)]


def save_paths(keywords: dict[str, Any], job: str) -> str:
    """Lists the absolute paths among pickled keywords in a file, so that the program's version covers their files."""
    return write(job, "paths.json", json.dumps(sorted(set(paths_in(keywords, DEEPEST_PATH)))))


def paths_in(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, (str, os.PathLike)):
        path = os.fsdecode(value)
        if os.path.isabs(path) and (not isinstance(value, str) or os.path.isfile(path)):
            yield path
    elif depth and isinstance(value, (dict, list, tuple, set, frozenset)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from paths_in(item, depth - 1)


def write(job: str, name: str, text: str) -> str:
    folder = Path.home() / ".tarmill/functions" / hashlib.sha256(os.fsencode(job)).hexdigest()[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        file.write(text)
    os.replace(file.name, folder / name)
    return str(folder / name)
