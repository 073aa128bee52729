"""Asks the service of `service.py`."""

import http.client
import sys
from typing import Dict


def ask(row: Dict[str, str], server: str) -> Dict[str, int]:
    connection = http.client.HTTPConnection(server)
    connection.request("GET", "/" + row["n"])
    with connection.getresponse() as reply:
        if reply.status == 429:
            sys.exit(75)  # As `raise tarmill.TryLater()`, without the package.
        return {"answers": int(reply.read())}
