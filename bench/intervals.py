"""Says how often the intervals of sample.sh hold the totals of sample 0, the whole: intervals.py FOLDER SEEDS"""

import json
import statistics
import sys
from pathlib import Path
from typing import Dict, Optional, Tuple

Estimate = Tuple[float, Optional[float], Optional[float]]


def estimates(seed: int) -> Dict[str, Estimate]:
    forecast = json.loads(Path(sys.argv[1], f"{seed}.json").read_text())["sample"]["forecast"]
    found = {name: (of["total"], of["low"], of["high"]) for name, of in forecast.items() if isinstance(of, dict)}
    for line in Path(sys.argv[1], f"{seed}.estimate").read_text().splitlines():
        key, total, low, high = line.split("\t")
        found[f"sum of {key}"] = (float(total), float(low) if low else None, float(high) if high else None)
    return found


def main() -> None:
    samples = [estimates(seed) for seed in range(1, int(sys.argv[2]) + 1)]
    held_in_all = given_in_all = 0
    for name, (truth, _, _) in estimates(0).items():
        given = [(low, high) for _, low, high in (each[name] for each in samples) if low is not None and high]
        held = sum(low <= truth <= high for low, high in given)
        width = statistics.median([(high - low) / truth for low, high in given] or [0])
        print(f"{name:18} {len(given):4} intervals, {held:4} hold the truth; median width {width:.0%} of it")
        held_in_all += held
        given_in_all += len(given)
    print(f"{held_in_all / given_in_all:.1%} of {given_in_all} intervals hold")


if __name__ == "__main__":
    main()
