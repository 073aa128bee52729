"""Makes sample.tar.bz2: forty days of made-up notes from a mill, each day's file bzip2-compressed inside the tar."""

import bz2
import io
import random
import tarfile
from pathlib import Path

PEOPLE = ["The miller", "The apprentice", "A carter", "The baker", "A farmer from the valley"]
DEEDS = ["weighed", "ground", "sifted", "brought", "stacked", "sold"]
GRAINS = ["wheat", "rye", "barley", "oats", "spelt"]
TIMES = ["before dawn", "at noon", "while the river was high", "after the rain", "by lamplight"]


def notes(dice: random.Random) -> bytes:
    lines = [
        f"{dice.choice(PEOPLE)} {dice.choice(DEEDS)} {dice.randint(2, 60)} sacks of {dice.choice(GRAINS)} "
        f"{dice.choice(TIMES)}.\n"
        for _ in range(dice.randint(3, 30))
    ]
    return "".join(lines).encode()


def main() -> None:
    dice = random.Random(1)
    with tarfile.open(Path(__file__).with_name("sample.tar.bz2"), "w:bz2", format=tarfile.USTAR_FORMAT) as tar:
        for month in ("april", "may"):
            for day in range(1, 21):
                data = bz2.compress(notes(dice))
                member = tarfile.TarInfo(f"notes/{month}/{day:02}.txt.bz2")
                member.size = len(data)
                tar.addfile(member, io.BytesIO(data))


if __name__ == "__main__":
    main()
