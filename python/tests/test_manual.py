import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(code, printed, id=f"{page.stem}-{number}")
    for page in sorted((CHECKOUT / "docs").glob("*.md"))
    for number, (code, printed) in enumerate(
        re.findall(r"(?s)```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", page.read_text())
    )
]


@pytest.mark.parametrize("code, printed", EXAMPLES)
def test_an_example_prints_what_the_manual_shows(code, printed, folder, script):
    (folder / "examples").symlink_to(CHECKOUT / "examples")
    assert script(code) == printed
