"""Asks a service with a rate limit about each row of a table: lookups.py CITIES.csv ADDRESS"""

import json
import sys
import urllib.error
import urllib.parse
import urllib.request
from typing import Any, Dict

import pandas
import tarmill


def look_up(row: Dict[str, Any], address: str) -> Any:
    try:
        with urllib.request.urlopen(f"{address}?{urllib.parse.urlencode({'city': row['city']})}") as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        if error.code in (429, 503):
            raise tarmill.TryLater(error.headers["Retry-After"]) from None
        raise


cities = pandas.read_csv(sys.argv[1])
waiting = {"concurrency": 16, "rate": "20/s", "timeout": "30s", "backoff": "1s..1m"}
print(tarmill.run(cities, "lookups", look_up, args={"address": sys.argv[2]}, **waiting).df())
