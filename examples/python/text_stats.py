"""Counts the words of one text file."""

from collections import Counter
from pathlib import Path
from typing import Dict

from tokens import words


def analyse(path: str) -> Dict[str, int]:
    """Writes each word's count to words.txt, and returns the file's totals."""
    text = Path(path).read_text(encoding="utf-8", errors="replace")
    counts = Counter(words(text))
    Path("words.txt").write_text("".join(f"{word} {n}\n" for word, n in sorted(counts.items())), encoding="utf-8")
    return {"lines": text.count("\n"), "words": sum(counts.values()), "distinct": len(counts)}
