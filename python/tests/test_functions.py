import base64
import json
import re
from pathlib import Path

import nbclient
import nbformat

import tarmill
from tarmill._imports import own_modules

HELPER = """
import functools

@functools.lru_cache
def scale(n):
    import deeper
    return deeper.TEN * n
"""
SCRIPT = """
import dataclasses, os, numpy, tarmill
from helper import scale

WORDS = {"a", "b", "c", "d", "e", "f"}

@dataclasses.dataclass
class Row:
    value: int

def analyse(path, log):
    with open(log, "a") as file:
        print(path, numpy.random.__name__[:0], file=file)
    return Row(scale(int(path)) * FACTOR + (path in WORDS) + (path in {"x", "y", "z"}))

FACTOR = %d
job = tarmill.run("in", "work", analyse, args={"log": os.path.abspath("ran")}, %s)
print(job.df()["value"].sum())
"""


def test_a_script_runs_on_a_pool_and_only_an_edit_that_matters_is_stale(folder, script):
    (folder / "code").mkdir()
    (folder / "code/helper.py").write_text(HELPER)
    (folder / "code/deeper.py").write_text("TEN = 10\n")
    assert script(SCRIPT % (1, "pool='127.0.0.1'"), "code/a.py").endswith("210\n")
    assert script("import numpy.random\n" + SCRIPT % (1, ""), "code/b.py") == "210\n"
    assert len((folder / "ran").read_text().split()) == 6
    edited = script(SCRIPT % (2, ""), "code/a.py")
    assert "has changed: running 6 files again" in edited and edited.endswith("420\n")


def test_a_path_among_the_args_is_part_of_the_version_and_notices_are_shown(folder, capsys):
    model = folder / "model"
    (folder / "in/._1").touch()
    for factor in (1, 2):
        model.write_text(str(factor))
        job = tarmill.run("in", "work", lambda path, model: int(model.read_text()), args={"model": model})
        assert job.df()["value"].sum() == 6 * factor
    assert "companions skipped: 1" in capsys.readouterr().err


def test_a_notebook_shows_a_bar_and_a_new_kernel_runs_nothing_again(folder):
    cells = [
        "import tarmill",
        f"def analyse(path):\n    open('{folder}/ran', 'a').write('.')\n    return {{'n': int(path)}}",
        "job = tarmill.run('in', 'work', analyse)",
        "int(job.df()['n'].sum())",
    ]
    for _ in range(2):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        nbclient.execute(notebook, cwd=str(folder))
        shown = "".join(output.text for output in notebook.cells[2].outputs)
        assert "█" * 20 + " 6 inputs: 6 done" in shown and "Warning" not in shown
        assert notebook.cells[3].outputs[0].data["text/plain"] == "21"
    assert (folder / "ran").read_text() == "......"


def test_an_editors_lock_in_a_package_is_passed_over(folder, monkeypatch):
    (folder / "edited").mkdir()
    (folder / "edited/__init__.py").write_text("")
    (folder / "edited/.#__init__.py").symlink_to("user@host.123")
    monkeypatch.syspath_prepend(folder)
    assert own_modules(["edited"]) == [str(folder / "edited")]


CACHED = """
import collections, dataclasses, functools, os, pandas, tarmill

KEY = os.environ["SERVICE_TOKEN"]
HEADERS = {"Authorization": f"Bearer {KEY}", "raw": KEY.encode()}
PAIRS = {frozenset("ab"), frozenset("cd"), frozenset("ae")}
Point = collections.namedtuple("Point", "x y")

@dataclasses.dataclass
class Settings:
    stop: frozenset = frozenset("abcdef")

@functools.cache
def load(n):
    return n if n < 2 else load(n - 1) + load(n - 2)

@functools.lru_cache(maxsize=2)
def duration(n):
    return 10 * n

def analyse(path, key, stop=frozenset("uvwxyz")):
    import __main__
    assert not hasattr(__main__, "serve") and len(PAIRS) + len(Settings().stop) + len(stop) == 15
    assert KEY == key == HEADERS["raw"].decode() == HEADERS["Authorization"][7:] and len(key) == 20
    table = pandas.DataFrame({"v": [1]}, index=[7])
    return {"n": load(int(path)) + duration(1), "far": -float("inf"), "at": Point(1, 2), "table": table}

row = tarmill.run("in", "work", analyse, args={"key": KEY}).df().iloc[5]
print(row["n"], row["far"], row["at"], row["table"])
"""


def test_cached_helpers_sets_and_secrets_travel_and_values_come_back_whole(folder, script, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "s3cr3t-" + "x" * 13)
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        assert script(CACHED) == "18 -inf {'x': 1, 'y': 2} [{'index': 7, 'v': 1}]\n"
    job = json.loads((folder / "work/jobs/main/job.json").read_text())
    module = Path(job["shipping"]["files"][0]).read_text()
    pickled = base64.b64decode(re.search("b64decode\\(b'(.*?)'", module)[1])
    assert "s3cr3t" not in str(job) + module + str(pickled)
