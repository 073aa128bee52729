"""The peer that calls `five` through Dask, with processes, on a list of files."""

import importlib
import sys

from five import five

if __name__ == "__main__":
    with open(sys.argv[1]) as names:
        importlib.import_module("dask.bag").from_sequence(names.read().splitlines()).map(five).compute(
            scheduler="processes"
        )
