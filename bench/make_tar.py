"""Writes a made-up archive to stdout.

make_tar.py plain|bz2 COUNT         a tar of COUNT small text files, or of the same as .bz2 members
make_tar.py holes COUNT             a tar of COUNT .bz2 members of 200 kB that are holes; stdout must be a file
make_tar.py stream GIGABYTES FILE   a bzip2-compressed tar of that size, whose members all hold the start of FILE
make_tar.py pieces GIGABYTES FILE   the same, with members of 800 kB from all over FILE
"""

import bz2
import os
import random
import sys
import tarfile
from typing import BinaryIO

BLOCK = 512
PAYLOAD = 64 * 900_000 // BLOCK * BLOCK
TEMPLATE = tarfile.TarInfo().tobuf(tarfile.USTAR_FORMAT)


def header(name: str, size: int) -> bytes:
    """Many times quicker than tarfile's."""
    front = name.encode().ljust(100, b"\0") + TEMPLATE[100:124] + b"%011o\0" % size + TEMPLATE[136:148]
    return front + b"%06o\0 " % (sum(front) + 8 * 32 + sum(TEMPLATE[156:])) + TEMPLATE[156:]


def small_files(out: BinaryIO, count: int, compressed: bool) -> None:
    dice = random.Random(1)
    lines = 200 if compressed else 2
    texts = ["".join(f"sensor{dice.randrange(50)}\t{dice.random():.4f}\n" for _ in range(lines)) for _ in range(997)]
    bodies = [bz2.compress(text.encode()) if compressed else text.encode() for text in texts]
    for number in range(count):
        body = bodies[number % len(bodies)]
        name = f"data/{number // 1000:04}/{number:07}.txt" + (".bz2" if compressed else "")
        out.write(header(name, len(body)) + body + bytes(-len(body) % BLOCK))
    out.write(bytes(2 * BLOCK))


def holes(out: BinaryIO, count: int) -> None:
    size = 390 * BLOCK
    for number in range(count):
        out.write(header(f"data/{number // 1000:04}/{number:07}.txt.bz2", size))
        out.seek(size, os.SEEK_CUR)
    out.write(bytes(2 * BLOCK))


def stream(out: BinaryIO, gigabytes: float, path: str, size: int, kinds: int) -> None:
    """Each header is a small stream of its own, between copies of payloads that are compressed once."""
    with open(path, "rb") as source:
        payloads = []
        for kind in range(kinds):
            source.seek(kind * os.path.getsize(path) // kinds)
            payloads.append(bz2.compress(source.read(size)))
    for number in range(int(gigabytes * 1e9 / size) + 1):
        out.write(bz2.compress(header(f"part{number:06}", size)))
        out.write(payloads[number % kinds])
    out.write(bz2.compress(bytes(2 * BLOCK)))


if __name__ == "__main__":
    if sys.argv[1] == "stream":
        stream(sys.stdout.buffer, float(sys.argv[2]), sys.argv[3], PAYLOAD, 1)
    elif sys.argv[1] == "holes":
        holes(sys.stdout.buffer, int(sys.argv[2]))
    elif sys.argv[1] == "pieces":
        stream(sys.stdout.buffer, float(sys.argv[2]), sys.argv[3], 1600 * BLOCK, 100)
    else:
        small_files(sys.stdout.buffer, int(sys.argv[2]), sys.argv[1] == "bz2")
