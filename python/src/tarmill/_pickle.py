"""Pickles as cloudpickle does, but gives the same bytes in every process. They are part of the program's version."""

from __future__ import annotations

import dis
import functools
import inspect
import io
import pickle
import re
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle

from ._credentials import Credentials

CACHED = type(functools.cache(len))


class StablePickler(pickle._Pickler):
    """The pickler that is written in Python, since the other has no hook for sets and strings."""

    def __init__(self, credentials: Credentials, sorting: frozenset[int] = frozenset()) -> None:
        """`sorting` has the ids of the sets for whose order this pickle is made."""
        self._sorting = sorting
        self._credentials = credentials
        self.modules: set[str] = set()
        """Those that must be there when it is loaded or called."""
        self.sources: dict[str, list[str]] = {}
        """For tracebacks, the lines of each function."""
        self._out = io.BytesIO()
        self._cloud = cloudpickle.Pickler(io.BytesIO())
        self.dispatch_table = self._cloud.dispatch_table
        super().__init__(self._out, protocol=4)

    def dumps(self, value: Any) -> bytes:
        self.dump(value)
        return self._out.getvalue()

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        # Whether equal strings are one object depends on how their code was loaded.
        super().save(sys.intern(obj) if type(obj) is str else obj, save_persistent_id)  # type: ignore[misc]

    def persistent_id(self, obj: Any) -> Any:
        if type(obj) not in (str, bytes):
            return None
        pieces = self._credentials.pieces(obj if type(obj) is str else obj.decode("latin-1"))
        if pieces and type(obj) is bytes:
            return pieces[0].encode("latin-1"), pieces[1], pieces[2].encode("latin-1"), True
        return pieces and (*pieces, False)

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) in (set, frozenset):
            return type(obj), (self._sorted(obj),)
        if isinstance(obj, CACHED) and self._cloud.reducer_override(obj.__wrapped__) is not NotImplemented:
            return cached(obj)
        if isinstance(obj, CodeType):
            self.modules.update(step.argval for step in dis.get_instructions(obj) if step.opname == "IMPORT_NAME")
            return self.dispatch_table[CodeType](obj if obj.co_filename in self.sources else self._alone(obj))
        if isinstance(obj, TypeVar):
            return without_random_id(self.dispatch_table[TypeVar](obj))
        reduced = self._cloud.reducer_override(obj)
        if reduced is NotImplemented:
            self.modules.update(() if isinstance(obj, Decorator) else modules_of(obj))
        elif isinstance(obj, type):
            if len(reduced) > 2:
                reduced[2][0].pop("__firstlineno__", None)
                doc = reduced[2][0].get("__doc__") or ""
                if doc.startswith(f"{obj.__name__}(") and varies(doc):  # A dataclass shows its defaults there.
                    del reduced[2][0]["__doc__"]
            return without_random_id(reduced)
        elif isinstance(obj, FunctionType):
            reduced[1][1].pop("__file__", None)  # One that uses it has it among its own globals.
            submodules = reduced[2][1]["_cloudpickle_submodules"]
            submodules[:] = sorted(filter(needs_import, submodules), key=lambda module: module.__name__)
        return reduced

    def _sorted(self, items: Any) -> list[Any]:
        if id(items) in self._sorting:
            return []
        if not any(type(item) not in (str, bytes) and varies(repr(item)) for item in items):
            return sorted(items, key=repr)
        return sorted(items, key=lambda item: StablePickler(self._credentials, self._sorting | {id(items)}).dumps(item))

    def _alone(self, code: CodeType) -> CodeType:
        """As if it stood at the top of a file of its own. Scripts are edited around it, and cells get random names."""
        try:
            lines = [] if code.co_name == "<lambda>" else inspect.getsourcelines(code)[0]
        except OSError:
            lines = []
        name = f"<{code.co_name.strip('<>')}>"
        if name in self.sources:
            name = f"{name[:-1]} {len(self.sources)}>"
        self.sources[name] = lines
        return moved(code, name, code.co_firstlineno - 1)


class Decorator:
    """Stands for `functools.lru_cache` with its parameters."""

    def __init__(self, maxsize: int | None, typed: bool) -> None:
        self._parameters = maxsize, typed

    def __call__(self) -> None:
        """Only what can be called may stand in that place of a pickle."""

    def __reduce__(self) -> Any:
        return functools.lru_cache, self._parameters


def cached(function: Any) -> Any:
    """Python would pickle a function under `functools.cache` by its name, which only this process knows."""
    return Decorator(**function.cache_parameters()), (function.__wrapped__,)


def varies(text: str) -> bool:
    """Whether a `repr` may show a set or an address, which differ from process to process."""
    return "{" in text or " at 0x" in text


def modules_of(obj: Any) -> list[str]:
    """A decorated function is an object of the decorator's module, and is found in its own."""
    if isinstance(obj, ModuleType):
        return [obj.__name__]
    return [type(obj).__module__, str(getattr(obj, "__module__", "")) if callable(obj) else ""]


def needs_import(submodule: ModuleType) -> bool:
    """One that its package loads on first use, such as numpy.random, is listed only if it happens to be loaded."""
    package, _, name = submodule.__name__.rpartition(".")
    parent = getattr(sys.modules.get(package), "__dict__", {})
    return not ("__getattr__" in parent and name in parent.get("__all__", ()))


def moved(code: CodeType, file: str, lines: int) -> CodeType:
    inner = tuple(moved(item, file, lines) if isinstance(item, CodeType) else item for item in code.co_consts)
    return code.replace(co_filename=file, co_firstlineno=code.co_firstlineno - lines, co_consts=inner)


def without_random_id(reduced: Any) -> Any:
    """cloudpickle marks a class, to know it again when it comes back. None comes back here."""
    make, arguments, *rest = reduced
    marks = [isinstance(item, str) and re.fullmatch("[0-9a-f]{32}", item) for item in arguments]
    return (make, tuple(None if mark else item for item, mark in zip(arguments, marks)), *rest)
