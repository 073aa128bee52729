"""A run that this process has started."""

from __future__ import annotations

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import warnings
import weakref
from typing import IO, Any

from ._command import Command
from ._errors import warn

DONE, SOME_FAILED, HALTED = 0, 1, 4
SIGNALLED = (128 + signal.SIGINT, 128 + signal.SIGTERM, -signal.SIGTERM)
REDRAW_SECONDS = 0.1


class Run:
    def __init__(self, words: list[str], paths: str, stdin: IO[bytes] | None) -> None:
        # A file, since nobody may be there to read a pipe.
        self._out = tempfile.TemporaryFile()
        weakref.finalize(self, self._out.close)
        self._notes_shown = 0
        self.command = Command(words, self._out, paths, stdin)

    def is_alive(self) -> bool:
        return self.command.process.poll() is None

    def wait(self) -> dict[str, Any] | None:
        """Shows the progress until the end, and returns the final status if there is one."""
        try:
            self._follow()
        except KeyboardInterrupt:
            self._interrupt()
            raise
        code = self.command.end((DONE, SOME_FAILED, HALTED, *SIGNALLED))
        self._show_notes(None)
        self._out.seek(0)
        status: dict[str, Any] | None = json.loads(self._out.read() or "null")
        summary = self.command.summary.removeprefix("tarmill: ").rstrip()
        if code != DONE or not status or (status["sample"] or status)["stale"] or status["remarks"]:
            warn(summary or "the run was ended before it began")
        elif status["sample"]:
            print(f"tarmill: {summary}", file=sys.stderr)
        elif status["noted"]:
            print("tarmill: " + summary.partition("\n\n")[0], file=sys.stderr)
        return status

    def _follow(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that a notebook without widgets gets a plain bar
            from tqdm.auto import tqdm

        watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        with tqdm(bar_format="{bar:20} {desc} [{elapsed}]", desc="starting", total=1, disable=not watched) as bar:
            while self.is_alive():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.command.process.wait(REDRAW_SECONDS)
                self._show_notes(bar)
                progress = self.command.progress
                if progress and watched and progress["text"] != bar.desc:
                    counts = progress["counts"]
                    bar.total, bar.n = max(sum(counts.values()), 1), counts["done"] + counts["failed"]
                    bar.set_description_str(progress["text"])
            if self.command.process.returncode in (DONE, SOME_FAILED):
                self.command.end((DONE, SOME_FAILED))
                bar.n = bar.total
                bar.set_description_str(self.command.summary.removeprefix("tarmill: ").partition("\n")[0])

    def _show_notes(self, bar: Any) -> None:
        for note in self.command.notes[self._notes_shown :]:
            self._notes_shown += 1
            (bar.write if bar else print)(f"tarmill: {note}", file=sys.stderr)

    def _interrupt(self) -> None:
        """Lets it store what is finished. A second Ctrl-C has it leave at once."""
        self.command.process.terminate()
        try:
            self.command.process.wait()
        except KeyboardInterrupt:
            self.command.process.send_signal(signal.SIGINT)
            self.command.process.wait()
