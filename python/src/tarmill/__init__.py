"""Runs a function or a program on every file of a huge archive.

job = tarmill.run("data.tar.bz2", "work", analyse, args={"threshold": 3}, timeout="2m")
job.df()
"""

from __future__ import annotations

from typing import Any

from ._arguments import Location, Program
from ._errors import TarmillError, TarmillWarning, TryLater
from ._job import Failure, Job
from ._source import Source

__all__ = ["Failure", "Job", "TarmillError", "TarmillWarning", "TryLater", "open", "run", "start"]


def run(source: Source, work: Location, program: Program | None = None, **options: Any) -> Job:
    """Runs the program on every file that is not done yet, and returns at the end. Ctrl-C keeps what is finished.

    The source is a path or an address, a list of those, a list of dicts, or a DataFrame.
    The program is a function, "module:function" or a list of words. Each option of `tarmill run` is a keyword:
    `timeout="2m"`, `reduce={"words": "sum"}`, `redo_stale=True`. `args` has the keywords for the function.
    """
    return start(source, work, program, **options).wait()


def start(source: Source, work: Location, program: Program | None = None, **options: Any) -> Job:
    """As `run`, but returns at once. The run goes on until it ends or is stopped, even if Python does not."""
    job = Job(work, options.pop("job", "main"), options.pop("conf", None))
    job._begin(source, program, options)
    return job


def open(work: Location, job: str = "main", *, conf: dict[str, str] | None = None) -> Job:
    """A job that is in a workspace already, whoever started it. `conf` has the keys that reach its storage."""
    found = Job(work, job, conf)
    found._status()
    return found
