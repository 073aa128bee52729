"""Prints the versions of Python, and of the installed distributions that a function's module imports, as JSON.

Usage: python3 tarmill_software.py module:function. It reads the user's modules and imports none. Standard library
only, Python 3.8 and later.
"""

import ast
import importlib.util
import json
import os
import re
import sys
from typing import Dict, Iterator, List, Set

# In the module that the Python package writes, it lists what the pickled function needs.
PICKLED_IMPORTS = "TARMILL_IMPORTS"


def imports(path: str) -> Iterator[str]:
    """Wherever in the file they stand."""
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):  # A compiled module, or a file that nothing imports.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == PICKLED_IMPORTS:
            yield from ast.literal_eval(node.value)


def places(module: str) -> List[str]:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        return list(spec.submodule_search_locations)
    return [spec.origin] if spec and spec.origin and spec.has_location else []


def installed_modules(first: str) -> Set[str]:
    """Those that it imports, by itself or through the user's other modules."""
    installed: Set[str] = set()
    seen = {"", "__main__"}
    waiting = [first]
    while waiting:
        top = waiting.pop().partition(".")[0]
        for place in [] if top in seen else places(top):
            if re.search(r"/(site|dist)-packages/", place):
                installed.add(top)
            elif not place.startswith(os.path.dirname(os.__file__) + "/"):
                below = [os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names]
                waiting += [name for path in [place, *below] if path.endswith(".py") for name in imports(path)]
        seen.add(top)
    return installed


def distributions(modules: Set[str]) -> Dict[str, str]:
    """Those that have these modules, and all that they require."""
    from importlib import metadata

    has_one = re.compile("(?m)^(" + "|".join(map(re.escape, modules)) + ")([/.]|$)")
    waiting = [
        each
        for each in metadata.distributions()
        if has_one.search(each.read_text("top_level.txt") or each.read_text("RECORD") or "")
    ]
    versions: Dict[str, str] = {}
    for each in waiting:
        name = re.sub(r"[-_.]+", "-", each.metadata["Name"] or "").lower()
        # Of two with one name, the first on the path is the one that is imported.
        if name and name not in versions:
            versions[name] = each.version
            needed = [
                re.split(r"[^\w.-]", line)[0] for line in each.requires or [] if "extra" not in line.partition(";")[2]
            ]
            waiting.extend(found for other in needed for found in metadata.distributions(name=other))
    return versions


def main() -> None:
    module, folder = sys.argv[1].split(":")[0], ""
    if module.endswith(".py"):
        folder, module = os.path.split(module[: -len(".py")])
    sys.path.insert(0, os.path.abspath(folder))
    modules = installed_modules(module)
    del sys.path[0]
    versions = distributions(modules) if modules else {}
    print("\0" + json.dumps({"Python": sys.version.split()[0], **versions}))


main()
