"""Turns keywords and a program into the words of a command line."""

from __future__ import annotations

import datetime
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Union

from ._credentials import Credentials
from ._errors import TarmillError

Location = Union[str, "os.PathLike[str]"]
Program = Union[Callable[..., Any], str, Sequence[Location]]

LONGEST_KEYWORD = 4096
# These take their list in one value; all others are repeated.
WITH_COMMAS = ("decompress", "gpus", "returns")


def location(given: Location) -> str:
    """So that it is taken neither for an option nor for a file of options."""
    text = os.path.expanduser(given)
    return f"./{text}" if text.startswith(("-", "@")) else text


def values(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def options(keywords: Mapping[str, Any]) -> list[str]:
    words = []
    for name, given in keywords.items():
        option = "--" + name.rstrip("_").replace("_", "-")
        if given is True:
            words.append("--pool=auto" if name == "pool" else option)
        elif isinstance(given, Mapping) and name == "param":
            words += [f"{option}={key}={parameters(items)}" for key, items in given.items()]
        elif isinstance(given, Mapping):
            words += [f"{option}={key}{': ' if name == 'header' else '='}{text(item)}" for key, item in given.items()]
        elif given is not False:
            texts = [text(item) for item in values(given)]
            words += [f"{option}={item}" for item in ([",".join(texts)] if texts and name in WITH_COMMAS else texts)]
    return words


def parameters(given: Any) -> str:
    """One text is taken as the option would take it."""
    return (
        given if isinstance(given, str) else ",".join(map(parameter, values(getattr(given, "tolist", lambda: given)())))
    )


def parameter(value: Any) -> str:
    """As `--param` spells a value that is to reach the function as it is."""
    spelt = (
        value if isinstance(value, str) and not is_json(value) else json.dumps(value) if survives_json(value) else ","
    )
    if "," in spelt or spelt != spelt.strip():
        raise TarmillError(f"param cannot hold {value!r}. Give numbers, booleans or texts without commas, or use rows.")
    return spelt


def is_json(typed: str) -> bool:
    try:
        json.loads(typed)
    except ValueError:
        return False
    return True


def text(value: Any) -> str:
    return f"{value.total_seconds():f}s" if isinstance(value, datetime.timedelta) else str(value)


def with_program(program: Program | None, keywords: Mapping[str, Any], job: str) -> tuple[list[str], str]:
    """The options with the program, and the file of `_function.save_paths`. `job` tells this job from all others."""
    paths = ""
    given = dict(keywords)
    args: dict[str, Any] = given.pop("args", None) or {}
    env = given.get("env") or {}
    env = env if isinstance(env, Mapping) else dict(item.partition("=")[::2] for item in values(env))
    credentials = Credentials(env, args)
    as_json = {
        name: json.dumps(value)
        for name, value in args.items()
        if survives_json(value) and not (callable(program) and credentials.would_show(name, value))
    }
    others = {name: value for name, value in args.items() if name not in as_json}
    given["arg"] = {**given.get("arg", {}), **as_json}
    if callable(program):
        from . import _function

        given["arg"].update(dict.fromkeys(others, _function.PICKLED))
        given["files"] = values(given.get("files")) + _function.save(program, others, credentials, job)
        given["env"] = {**credentials.variables(), **env}
        paths = _function.save_paths(others, job)
        program = _function.TARGET
    elif others:
        raise TarmillError(f"JSON cannot hold the args {', '.join(others)}. Give the function itself as the program.")
    if isinstance(program, str) and not given.get("shell"):
        if ":" not in program:
            raise TarmillError(f'{program!r} is not "module:function". Give a command as a list, or add shell=True.')
        own = {} if given.get("container") else {"python_exe": sys.executable}
        return options({"python": program, **own, **given}), paths
    return options(given) + (["--", *map(str, values(program))] if program else []), paths


def survives_json(value: Any) -> bool:
    """A tuple would come back as a list, and a number as a key would come back as text."""
    try:
        encoded = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return len(encoded) <= LONGEST_KEYWORD and repr(json.loads(encoded)) == repr(value)
