"""Thumbnails of the pictures in a zip, and a second job on those: thumbnails.py PHOTOS.zip. It needs Pillow."""

import io
import sys
from typing import Any, Dict

import tarmill
from PIL import Image, ImageStat


def thumbnail(name: str, data: bytes) -> Dict[str, Any]:
    picture = Image.open(io.BytesIO(data))
    facts = {"width": picture.width, "height": picture.height}
    picture.thumbnail((128, 128))
    small = io.BytesIO()
    picture.convert("RGB").save(small, "JPEG")
    return {"small": small.getvalue(), "facts": facts}


def brightness(name: str, data: bytes) -> Dict[str, float]:
    return {"brightness": ImageStat.Stat(Image.open(io.BytesIO(data)).convert("L")).mean[0]}


small = tarmill.run(sys.argv[1], "thumbnails", thumbnail, in_memory=True, returns=["small", "facts"])
print(small.df("facts"))
print(tarmill.run("thumbnails", "brightness", brightness, from_="main:small", in_memory=True).df())
