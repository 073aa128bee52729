"""Prints random tables as JSON: the reducer to use, what the csv module wrote, and the rows that it must give."""

import csv
import io
import itertools
import json
import random
import sys
from typing import Literal

PIECES = ["a", "Zoë", "漢", "😀", "0801", "1,5", "-2.5", "NaN", " ", ",", ";", "|", "\t", '"', "\n", "#", "'", "\\"]
DIALECTS = [("excel", ","), ("unix", ","), ("excel-tab", "\t"), ("excel", ";"), ("excel", "|"), ("unix", " ")]
QUOTINGS: list[Literal[0, 1, 2]] = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]


def cell(rng: random.Random) -> str | float:
    return round(rng.uniform(-99, 99), 2) if rng.random() < 0.3 else "".join(rng.choices(PIECES, k=rng.randint(0, 4)))


def table(rng: random.Random, dialect: str, separator: str, quoting: Literal[0, 1, 2]) -> dict[str, object]:
    width = rng.randint(2, 5)
    header: list[str | float] = [f"{rng.choice(['id', 'größe', 'a b', 'x,y'])}{at}" for at in range(width)]
    rows = [[cell(rng) for _ in header] for _ in range(rng.randint(0, 30))]
    rows = [header, *(row for row in rows if any(str(value).strip() for value in row))]
    out = io.StringIO()
    csv.writer(out, dialect, delimiter=separator, quoting=quoting).writerows(rows)
    options = ""
    if separator == " ":
        options = ":sep=space:quotes"
    elif separator in "\t|" and any(separator in str(value) and "\n" in str(value) for row in rows for value in row):
        options = ":quotes"
    texts = [[str(value) for value in row] for row in rows]
    return {"how": "csv" + options, "separator": separator, "text": out.getvalue(), "rows": texts}


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    tables = [
        table(rng, dialect, separator, quoting)
        for (dialect, separator), quoting, _ in itertools.product(DIALECTS, QUOTINGS, range(40))
        # Between spaces, an empty value that has no quotes cannot be told from alignment.
        if separator != " " or quoting != csv.QUOTE_MINIMAL
    ]
    json.dump(tables, sys.stdout)


if __name__ == "__main__":
    main()
