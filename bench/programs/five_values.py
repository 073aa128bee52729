"""`five` on bytes, with its outputs returned. As a script it is the peers: five_values.py Pool|Dask|Ray NAMES OUT

Each reads the listed files, and writes one file for each output into OUT: `a` summed, and the others end to end.
"""

import collections
import importlib
import os
import sys
import zlib
from pathlib import Path
from typing import Any, Counter, Dict, Iterable, List


def five(name: str, data: bytes) -> Dict[str, str]:
    lines = data.count(b"\n")
    return {
        "a": f"x{os.path.splitext(name)[1]} {lines}\n",
        "b": f"{name} {zlib.crc32(data)}\n",
        "c": f"bytes {len(data)}\n",
        "d": f"{os.path.dirname(name)}\n",
        "e": f"tabs {data.count(9)}\n",
    }


def nothing(name: str, data: bytes) -> None:
    pass


def of_file(path: str) -> Dict[str, str]:
    with open(path, "rb") as source:
        return five(path, source.read())


def with_pool(paths: List[str]) -> Iterable[Dict[str, str]]:
    with importlib.import_module("multiprocessing").Pool() as pool:
        yield from pool.imap(of_file, paths, chunksize=64)


def with_dask(paths: List[str]) -> Any:
    return importlib.import_module("dask.bag").from_sequence(paths).map(of_file).compute(scheduler="processes")


def with_ray(paths: List[str]) -> Any:
    ray = importlib.import_module("ray")
    ray.init(include_dashboard=False, _node_ip_address="127.0.0.1")
    importlib.import_module("ray.data").DataContext.get_current().execution_options.preserve_order = True
    return ray.data.from_items(paths).map(lambda row: of_file(row["item"])).iter_rows()


def main() -> None:
    peer = {"Pool": with_pool, "Dask": with_dask, "Ray": with_ray}[sys.argv[1]]
    totals: Counter[str] = collections.Counter()
    texts: Dict[str, List[str]] = {name: [] for name in "bcde"}
    for outputs in peer(Path(sys.argv[2]).read_text().splitlines()):
        key, number = outputs["a"].rsplit(" ", 1)
        totals[key] += int(number)
        for name, all_so_far in texts.items():
            all_so_far.append(outputs[name])
    texts["a"] = [f"{key}\t{total}\n" for key, total in sorted(totals.items())]
    for name, lines in texts.items():
        Path(sys.argv[3], name).write_text("".join(lines))


if __name__ == "__main__":
    main()
