"""What the package raises, and warns with."""

from __future__ import annotations

import datetime
import inspect
import time
import warnings


class TarmillError(Exception):
    """tarmill's own message. `exit_code` is 2 for wrong usage, and 3 if the source or the storage failed."""

    def __init__(self, message: str, exit_code: int = 2) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class TryLater(Exception):
    """A function raises it to say "not now". That is no attempt: the file waits, for `after` seconds if they are given.

    `after` may be the text of a Retry-After header.
    """

    def __init__(self, after: float | str | datetime.timedelta | None = None) -> None:
        self.after = _seconds(after)
        super().__init__(*([] if self.after is None else [self.after]))

    def __str__(self) -> str:
        return "not now" if self.after is None else f"not for {self.after:g} s"


def _seconds(after: float | str | datetime.timedelta | None) -> float | None:
    if isinstance(after, str) and not after.strip().replace(".", "", 1).isdigit():
        from email.utils import mktime_tz, parsedate_tz

        date = parsedate_tz(after)
        return max(mktime_tz(date) - time.time(), 0) if date else None
    return after.total_seconds() if isinstance(after, datetime.timedelta) else None if after is None else float(after)


class TarmillWarning(UserWarning):
    """Files are failed, pending or stale, or the numbers are in doubt for another reason."""


def warn(message: str) -> None:
    """Warns from the user's line, however deep in the package this is called."""
    level, frame = 1, inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in (__package__, "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, TarmillWarning, stacklevel=level)
