import json
import subprocess
import sys
import threading
import urllib.parse
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy
from PIL import Image

import tarmill

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, *arguments):
    command = [sys.executable, "-W", "error::UserWarning", EXAMPLES / "functions" / name, *arguments]
    return subprocess.check_output(command, text=True)


def test_thumbnails():
    with zipfile.ZipFile("photos.zip", "w") as photos:
        for name, colour in {"dark.png": "black", "light.png": "white"}.items():
            with photos.open(name, "w") as file:
                Image.new("RGB", (400, 200), colour).save(file, "PNG")
    words = example("thumbnails.py", "photos.zip").split()
    assert words[3:7] == ["0", "dark.png", "400", "200"]
    assert words[-6:] == ["0", "dark.png/small", "0.0", "1", "light.png/small", "255.0"]


def test_embeddings():
    numpy.save("weights.npy", numpy.ones((256, 8)))
    assert example("embeddings.py", EXAMPLES / "sample.tar.bz2", "weights.npy") == "(40, 8) float32\n"


def test_lookups(monkeypatch):
    asked = []

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            city = urllib.parse.unquote_plus(self.path.partition("=")[2])
            asked.append(city)
            self.send_response(429 if asked.count(city) == 1 and city == "Oslo" else 200)
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(json.dumps({"letters": len(city)}).encode())

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("cities.csv").write_text("city,people\nOslo,0.7\nSão Paulo,11.5\n", "utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            example("lookups.py", "cities.csv", f"http://127.0.0.1:{server.server_port}/city")
        finally:
            server.shutdown()
    assert sorted(asked) == ["Oslo", "Oslo", "São Paulo"]
    assert tarmill.open("lookups").df().iloc[:, 1:].values.tolist() == [["Oslo", 0.7, 4], ["São Paulo", 11.5, 9]]
