"""Finds the user's own modules among those that a function needs. Installed ones come with the interpreter."""

from __future__ import annotations

import ast
import importlib.util
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path


def own_modules(names: Iterable[str]) -> list[str]:
    """The files and folders of these modules, and of those that they import."""
    found: set[Path] = set()
    seen = {"", "__main__", "tarmill", "cloudpickle"}
    waiting = list(names)
    while waiting:
        top = waiting.pop().partition(".")[0]
        if top not in seen:
            seen.add(top)
            for path in filter(is_own, places(top)):
                found.add(path)
                for file in path.rglob("*.py") if path.is_dir() else [path]:
                    waiting += imports(file)
    return sorted(map(str, found))


def places(module: str) -> list[Path]:
    try:
        spec = importlib.util.find_spec(module)
    except ValueError:  # It was made in memory.
        return []
    if spec and spec.submodule_search_locations:
        return [Path(folder).absolute() for folder in spec.submodule_search_locations][:1]
    return [Path(spec.origin).absolute()] if spec and spec.origin and spec.has_location else []


def is_own(path: Path) -> bool:
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return path.exists() and not installed and not path.resolve().is_relative_to(standard_library())


def standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


def imports(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # An editor's lock, a compiled module, or a file that nothing imports.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
