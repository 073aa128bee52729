"""One process of the command line, and what it says."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ._errors import TarmillError, warn

LAUNCHER = ["bash", str(Path(__file__).with_name("distribution") / "bin/tarmill")]
# The launcher unpacks its jars with this Python.
OWN_PYTHON = {"TARMILL_INTERNAL_PYTHON": sys.executable}


class Command:
    """It has a session of its own, so that Ctrl-C reaches it only through Python."""

    def __init__(
        self,
        words: list[str],
        stdout: IO[bytes] | int = subprocess.PIPE,
        paths: str = "",
        stdin: IO[bytes] | None = None,
    ) -> None:
        """`paths` is a file that lists the absolute ones among the pickled keywords, which no word shows."""
        self.notes: list[str] = []
        self.summary = ""
        self.progress: dict[str, Any] = {}
        self._errors: list[str] = []
        self.process = subprocess.Popen(
            LAUNCHER + words,
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env={**os.environ, **OWN_PYTHON, "TARMILL_INTERNAL_EVENTS": "1", "TARMILL_INTERNAL_PICKLED_PATHS": paths},
            start_new_session=True,
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        assert self.process.stderr
        with self.process.stderr as lines:
            for line in lines:
                try:
                    event = json.loads(line)
                except ValueError:
                    event = None
                if not isinstance(event, dict):  # The launcher or Java itself.
                    event = {"error": line.decode(errors="replace").rstrip().removeprefix("tarmill: ")}
                self.progress = event.get("progress", self.progress)
                self.summary = event.get("summary", self.summary)
                self.notes += [event["note"]] if "note" in event else []
                self._errors += [event["error"]] if "error" in event else []

    def end(self, expected: tuple[int, ...] = (0,)) -> int:
        """Waits for the exit code, and raises unless it is one of these."""
        code = self.process.wait()
        # A process that it started may hold the pipe for a little longer.
        self._listener.join(5)
        if code not in expected:
            message = "\n".join(self._errors) or f"tarmill ended with {code}. The same call again goes on from there."
            raise TarmillError(message, code)
        return code


@contextlib.contextmanager
def reading(words: list[str]) -> Iterator[IO[bytes]]:
    """A command's stdout. If the command fails, its message takes the place of whatever the cut stream has caused."""
    command = Command(words)
    assert command.process.stdout
    try:
        with command.process.stdout as out:
            try:
                yield out
            except Exception:
                if not out.read(1):
                    command.end()
                raise
            out.read()
        command.end()
    finally:
        command.process.kill()
        command.process.wait()
    for note in command.notes:
        if note.startswith("warning: "):
            warn(note.removeprefix("warning: "))
        else:
            print(f"tarmill: {note}", file=sys.stderr)
