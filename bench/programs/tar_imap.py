"""The peer for tiny members: `Pool.imap` on what `tarfile` reads. tar_imap.py TAR CHUNK prints their count."""

import multiprocessing
import sys
import tarfile
from typing import Iterator, Tuple

from five_values import nothing


def members(path: str) -> Iterator[Tuple[str, bytes]]:
    with tarfile.open(path) as tar:
        while member := tar.next():
            content = tar.extractfile(member)
            if content:
                yield member.name, content.read()
            tar.members.clear()  # type: ignore[attr-defined]


def call(member: Tuple[str, bytes]) -> None:
    nothing(*member)


if __name__ == "__main__":
    with multiprocessing.Pool() as pool:
        print(sum(1 for _ in pool.imap(call, members(sys.argv[1]), chunksize=int(sys.argv[2]))))
