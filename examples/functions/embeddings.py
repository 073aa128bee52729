"""A vector for each text, from a model that is loaded once in each slot: embeddings.py TEXTS WEIGHTS.npy

The weights are a matrix with a row for each value of a byte.
"""

import functools
import os
import sys
from typing import Any, Dict, List

import numpy
import tarmill


@functools.lru_cache(maxsize=None)
def model(path: str) -> Any:
    return numpy.load(path)


def embed(names: List[str], texts: List[bytes], weights: str) -> Dict[str, Any]:
    counts = numpy.array([numpy.bincount(numpy.frombuffer(text, "uint8"), minlength=256) for text in texts])
    return {"vector": (counts @ model(weights)).astype("float32")}


# Since the path is absolute, other weights make the results stale.
args = {"weights": os.path.abspath(sys.argv[2])}
job = tarmill.run(sys.argv[1], "embeddings", embed, args=args, in_memory=True, batch=32, returns=["vector"])
vectors = numpy.stack([vector for _, vector in job.results("vector")])
print(vectors.shape, vectors.dtype)
