"""A quick function with five outputs. Run as a script, it is the peer: multiprocessing.Pool over a list of files."""

import multiprocessing
import os
import sys
import zlib


def five(path: str) -> None:
    with open(path, "rb") as source:
        data = source.read()
    lines = data.count(b"\n")
    outputs = {
        "a": f"x{os.path.splitext(path)[1]} {lines}\n",
        "b": f"{path} {zlib.crc32(data)}\n",
        "c": f"bytes {len(data)}\n",
        "d": f"{os.path.dirname(path)}\n",
        "e": f"tabs {data.count(9)}\n",
    }
    for name, text in outputs.items():
        with open(f"{path}.{name}", "w") as out:
            out.write(text)


if __name__ == "__main__":
    with open(sys.argv[1]) as names, multiprocessing.Pool() as pool:
        pool.map(five, names.read().splitlines(), chunksize=64)
