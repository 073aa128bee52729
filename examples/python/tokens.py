"""Splits text into words."""

import re
from typing import List

WORD = re.compile(r"[^\W\d_]+")


def words(text: str) -> List[str]:
    return WORD.findall(text.lower())
