"""Turns one text file into five outputs beside it. It knows nothing of tarmill: python3 analyse.py FILE"""

import json
import sys
from collections import Counter


def write(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as out:
        out.write(text)


def analyse(path: str) -> None:
    with open(path, encoding="utf-8") as source:
        lines = source.read().splitlines()
    words = [word.strip(".,").lower() for line in lines for word in line.split()]
    counts = Counter(word for word in words if word.isalpha())
    numbers = [word for word in words if word.isascii() and word.isdigit()]

    write(path + ".words", "".join(f"{word} {count}\n" for word, count in counts.items()))
    write(path + ".longest", max(lines, key=len, default="") + "\n")
    write(path + ".size", f"lines,words\n{len(lines)},{len(words)}\n")
    write(path + ".numbers", "".join(f"number {number}\n" for number in numbers))
    write(path + ".top", json.dumps(dict(counts.most_common(3))))


if __name__ == "__main__":
    analyse(sys.argv[1])
