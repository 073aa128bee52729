"""The `tarmill` command."""

import os
import signal
import sys

from ._command import LAUNCHER, OWN_PYTHON


def main() -> None:
    # Python ignores these, and the programs would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execvpe(LAUNCHER[0], LAUNCHER + sys.argv[1:], {**os.environ, **OWN_PYTHON})


if __name__ == "__main__":
    main()
