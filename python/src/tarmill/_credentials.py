"""Keeps the values of credentials out of a pickle, which is stored. They travel as variables, which are not."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import Any

# The command line withholds the same variables.
NAME = re.compile(
    r"(?i).*(SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|CREDENTIALS?"
    r"|(API|ACCESS|PRIVATE|SECRET|STORAGE|ACCOUNT)_?KEY(_ID)?)"
)
ADDRESS_WITH_PASSWORD = re.compile(r"://[^/@\s]*:[^/@\s]+@")
# Such as pad_token="<pad>", on which results depend.
WORD_OF_A_MODEL = re.compile(r"(?is)arg_.*token=[<\[].*[>\]]")
# For this value, the command line takes the variable from its own environment.
WITHHELD = "(withheld)"
SHORTEST = 4
# A shorter one may be in another text by chance.
SHORTEST_WITHIN = 12


def is_credential(name: str, value: Any) -> bool:
    if not isinstance(value, str) or WORD_OF_A_MODEL.fullmatch(f"{name}={value}"):
        return False
    return bool((NAME.fullmatch(name) and len(value) >= SHORTEST) or ADDRESS_WITH_PASSWORD.search(value))


class Credentials:
    def __init__(self, env: Mapping[str, Any], args: Mapping[str, Any]) -> None:
        """Those of this process, of the job's `env`, and among the function's keywords."""
        keywords = {f"ARG_{name}": value for name, value in args.items()}
        variables = {**os.environ, **keywords, **env}
        self._names = {value: name for name, value in sorted(variables.items()) if is_credential(name, value)}
        self.used: dict[str, str] = {}
        """The variables that the workers need."""

    def variables(self) -> dict[str, str]:
        """As values for `--env`. Every user of a machine can read a command line."""
        return {name: WITHHELD if os.environ.get(name) == value else value for name, value in self.used.items()}

    def would_show(self, name: str, value: Any) -> bool:
        """Whether a keyword holds a credential that its name does not mark as one."""
        return not is_credential(name, value) and any(f'{known}"' in json.dumps(value) for known in self._names)

    def pieces(self, text: str) -> tuple[Any, ...] | None:
        """None if the text holds no credential. Else what is before it, the name of its variable, and what follows."""
        for value, name in self._names.items():
            if text == value or (len(value) >= SHORTEST_WITHIN and value in text):
                self.used[name] = value
                before, _, after = text.partition(value)
                return before, name, after
        return None

    def struck(self, line: str) -> str:
        """A line of source, for tracebacks."""
        for value in self.used.values():
            line = line.replace(value, "WITHHELD")
        return line
