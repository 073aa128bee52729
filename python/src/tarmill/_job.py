"""A job in a workspace."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _arguments, _source
from ._arguments import Location, Program
from ._command import reading
from ._errors import TarmillError, warn
from ._results import read_results
from ._run import Run

if TYPE_CHECKING:
    import pandas
    import pyarrow

# Reading `done`, `failed` and `pending` one after the other asks once.
STATUS_SECONDS = 1
ROWS_IN_A_BATCH = 16_384


@dataclass(frozen=True)
class Failure:
    """A failed file. `traceback` is what its last attempt wrote to stderr."""

    name: str
    cause: str
    message: str
    traceback: str


class Job:
    """Made by `run`, `start` and `open`."""

    def __init__(self, work: Location, name: str, conf: dict[str, str] | None) -> None:
        text = os.path.expanduser(work)
        self._work = text if "://" in text else os.path.abspath(text)
        self._name = name
        self._options = _arguments.options({"job": name, "conf": conf})
        self._run: Run | None = None
        self._with_program: dict[str, Any] = {}
        self._known: dict[str, Any] | None = None
        self._known_at = 0.0

    @property
    def done(self) -> int:
        return int(self._status()["done"])

    @property
    def failed(self) -> int:
        return int(self._status()["failed"])

    @property
    def pending(self) -> int:
        return int(self._status()["pending"])

    def __repr__(self) -> str:
        try:
            status = self._status()
        except TarmillError as error:
            return f"<tarmill job {self._name} in {self._work}: {error}>"
        counts = ", ".join(f"{status[key]:,} {key}" for key in ("done", "failed", "pending", "stale") if status[key])
        sample = f"; a sample of {status['sample']['inputs']:,}" if status.get("sample") else ""
        return f"<tarmill job {self._name} in {self._work} ({status['state']}): {counts or 'no file'}{sample}>"

    def wait(self) -> Job:
        """Returns when the run has ended. Failed files are a warning, and a run that could not work is an error."""
        if self._run:
            try:
                self._remember(self._run.wait())
            except TarmillError:
                self._run = self._known = None  # What it has finished can still be read.
                raise
            self._run = None
        else:
            self._remember(self._ask("status", "--watch")[-1])
        return self

    def stop(self, within: str | None = None) -> Job:
        """Lets the running files finish, for at most `within` (such as "10s"), and returns when the run has ended."""
        if self._run and not self._run.command.progress:
            self._run.command.process.terminate()  # It is still starting.
        else:
            with reading(self._words("stop", *_arguments.options({"within": within}))):
                pass
        return self.wait()

    def retry(self, program: Program | None = None, **options: Any) -> Job:
        """Runs the failed files again, with a mended program if one is given. It takes the options of `retry`."""
        if self._run and self._run.is_alive():
            self.wait()
        self._begin(None, program, {**self._with_program, **options} if program else options)
        return self.wait()

    def df(self, output: str = "result") -> pandas.DataFrame:
        """One output of all done files as a table, with the types that the reducer `parquet` gives."""
        with reading(self._words("export", "-", f"--output={output}", "--json", "--with-types")) as rows:
            from ._frame import read_frame  # pandas loads while tarmill reads.

            return read_frame(rows)

    def arrow(self, output: str = "result") -> pyarrow.RecordBatchReader:
        """The same table as a stream of record batches, of any size. It lies in a temporary file until it is read."""
        try:
            import pyarrow.parquet
        except ImportError:
            raise ImportError("arrow() needs pyarrow. Install it, or use df() or results().") from None
        with tempfile.NamedTemporaryFile() as file:
            with reading(self._words("export", "-", f"--output={output}", "--parquet")) as stream:
                shutil.copyfileobj(stream, file)
            file.flush()
            table = pyarrow.parquet.ParquetFile(pyarrow.OSFile(file.name))
        groups = (table.iter_batches(ROWS_IN_A_BATCH, [group]) for group in range(table.num_row_groups))
        return pyarrow.RecordBatchReader.from_batches(table.schema_arrow, itertools.chain.from_iterable(groups))

    def results(self, output: str = "result") -> Iterator[tuple[str, Any]]:
        """The name of each done file, with what the function returned for it, one at a time. A file's are its bytes."""
        with reading(self._words("export", "-", f"--output={output}", "--with-types")) as stream:
            yield from read_results(stream)

    def outputs(self, name: str) -> Iterator[tuple[str, bytes]]:
        """The name of each done file, with the bytes of its output `name`, one at a time."""
        with reading(self._words("export", "-", f"--output={name}")) as stream:
            with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as tar:
                while member := tar.next():
                    if content := tar.extractfile(member):
                        yield member.name.removesuffix(f"/{name}"), content.read()
                    tar.members.clear()  # type: ignore[attr-defined]

    def provenance(self, name: str | None = None) -> dict[str, Any]:
        """What made the job's results, or one file's, as `tarmill provenance --json` gives it."""
        words = self._words("provenance", "--json") + ([] if name is None else ["--", name])
        with reading(words) as stream:
            return dict(json.load(stream))

    def aggregate(self, name: str) -> Path | str:
        """Where the aggregate of the output `name` is: a path, or the address in a workspace that has one."""
        status = self._status()
        files = {job["job"]: job["aggregates"] for job in self._ask("jobs")}.get(self._name, {})
        if name not in files:
            raise TarmillError(f'the job has no aggregate {name}. Run it again with reduce={{"{name}": ...}}.')
        sample = status.get("sample")
        address = f"{self._work.rstrip('/')}/jobs/{self._name}/{'sample' if sample else 'aggregate'}/{files[name]}"
        if "://" not in self._work and not os.path.exists(address):
            raise TarmillError(f"the aggregate {name} is not made yet. Let the run end, or run it again.")
        if sample or status["state"] != "done" or status["stale"]:
            warn(f"the aggregate is that of {self!r}")
        return address if "://" in self._work else Path(address)

    def failures(self) -> list[Failure]:
        return [
            Failure(file["name"], file["cause"], file["detail"], file["stderr"])
            for file in self._ask("ls", "--state=failed", "--stderr")
        ]

    def _begin(self, source: _source.Source | None, program: Program | None, options: dict[str, Any]) -> None:
        """Starts a run, or without a source a retry."""
        self._with_program.update((key, options[key]) for key in ("args", "files", "python_exe") if key in options)
        word, options, stdin = ("", options, None) if source is None else _source.prepare(source, options)
        with stdin or contextlib.nullcontext():
            rest, paths = _arguments.with_program(program, options, f"{self._work}#{self._name}")
            start = ["retry"] if source is None else ["run", word]
            self._run = Run([*start, self._work, *self._options, "--json", *rest], paths, stdin)

    def _words(self, verb: str, *more: str) -> list[str]:
        return [verb, self._work, *more, *self._options]

    def _ask(self, verb: str, *more: str) -> list[dict[str, Any]]:
        with reading(self._words(verb, "--json", *more)) as lines:
            return [json.loads(line) for line in lines]

    def _remember(self, status: dict[str, Any] | None) -> None:
        self._known, self._known_at = status, time.monotonic()

    def _status(self) -> dict[str, Any]:
        if self._run and self._run.is_alive():
            counts = self._run.command.progress.get("counts", {})
            return {"state": "running", "done": 0, "failed": 0, "pending": 0, "stale": 0, **counts}
        if self._run:
            self.wait()
        if not self._known or time.monotonic() - self._known_at > STATUS_SECONDS:
            self._remember(self._ask("status")[0])
        assert self._known
        return self._known
