"""The functions of sample.sh."""

import os
import time
from typing import Dict


def counts(path: str) -> Dict[str, int]:
    """Totals that follow a file's size closely, loosely and not at all. Style sheets and pictures fail."""
    if path.endswith((".css", ".svg")):
        raise ValueError("not counted")
    with open(path, "rb") as source:
        data = source.read()
    return {
        "files": 1,
        "bytes": len(data),
        "lines": data.count(b"\n"),
        "words": len(data.split()),
        "the": data.count(b"the"),
        "divs": data.count(b"<div"),
        "examples": data.count(b"sage:"),
        "matrix": data.count(b"matrix"),
        "images": int(path.endswith(".png")),
    }


def pause(path: str) -> None:
    time.sleep(os.path.getsize(path) / 10_000)
