import asyncio
import datetime as dt
import io
import json
import subprocess
import time
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy
import pandas
import pyarrow
import pytest
import webdataset

import tarmill

pytestmark = pytest.mark.filterwarnings("error")

NOON = dt.datetime(2020, 1, 2, 12, 0, 0, 5)
VALUES = {
    "bytes": [b"", b"\0\xff\n", {"deep": [b"x"]}],
    "times": [NOON, NOON.date(), "2020-01-02", None, NOON.time(), dt.timedelta(-1, 5, 7)],
    "zoned": NOON.replace(tzinfo=dt.timezone(dt.timedelta(hours=2))),
    "exact": pandas.Timestamp("2020-01-02T03:04:05.000000006"),
    "numbers": [Decimal("0.10"), 0.1, Decimal(7), 7, float("inf"), Decimal("-Infinity"), 10**30],
    "long types": {f"account {number}": Decimal(number) / 8 for number in range(40)},
    "arrays": [
        numpy.arange(6, dtype="float32").reshape(2, 3) / 7,
        numpy.array([numpy.nan, -numpy.inf]),
        numpy.zeros((0, 3), "uint8"),
        numpy.array(5, "int16"),
        numpy.array(["a", "bc"]),
        numpy.array(["2020-01-02T03:04:05.000000006", "NaT"], "M8[ns]"),
    ],
}


def cat(name, output):
    return subprocess.check_output(["tarmill", "cat", "work", name, output])


def test_results_are_what_the_function_returned_at_any_depth():
    def every_kind(name, data):
        return {"1": VALUES, "2": data, "3": "text", "4": numpy.eye(2, dtype="int8"), "5": {"day": NOON.date()}}.get(
            name
        )

    found = dict(tarmill.run("in", "work", every_kind, in_memory=True).results())
    expected = {name: every_kind(name, b"line\n" * 2) for name in "12345"}
    assert repr(found) == repr(expected)
    assert (cat("4", "result"), cat("5", "result")) == (b"[[1, 0], [0, 1]]\n", b'{"day": "2020-01-02"}\n')


def test_each_returned_key_is_an_output_with_its_type():
    def five(name, data):
        number = int(name)
        made = {
            "raw": data[: number - 1],
            "text": f"lines {number}\n",
            "vector": numpy.asfortranarray(numpy.array([[number, 0.5], [-1, 0]], "float16")),
            "row": {"when": NOON, "price": Decimal("1.10") * number, "blob": b"\xff", "list": numpy.arange(2)},
            "rows": ({"n": n, "day": NOON.date() if n else None} for n in range(2)),
        }
        return {**made, "extra": 1} if number == 5 else {"raw": b""} if number == 6 else made

    keys = ["raw", "text", "vector", "row", "rows"]
    with pytest.warns(tarmill.TarmillWarning):
        job = tarmill.run("in", "work", five, in_memory=True, returns=keys, reduce={"text": "sum", "row": "parquet"})
        failures = job.failures()
        raw, vectors, row, rows = (job.df(key) for key in ("raw", "vector", "row", "rows"))
        table = job.arrow("row").read_all()
        values = {key: dict(job.results(key))["2"] for key in ("text", "vector", "rows")}
    assert [(failure.name, failure.cause) for failure in failures] == [(name, "missing-output") for name in "56"]
    assert "extra" in failures[0].message and "text is missing" in failures[1].message
    assert Path("work/jobs/main/aggregate/text").read_text() == "lines\t10\n"
    assert raw["value"].tolist() == [b"", b"l", b"li", b"lin"]
    assert vectors["value"][1] == [[2, 0.5], [-1, 0]]
    assert row.iloc[1].tolist() == ["2", NOON, Decimal("2.20"), b"\xff", [0, 1]] and row["when"].dtype.kind == "M"
    assert rows["n"].tolist() == [0, 1] * 4 and rows["day"][1] == pandas.Timestamp("2020-01-02")
    assert list(map(str, table.schema.types[1:4])) == ["timestamp[us]", "decimal128(38, 2)", "binary"]
    assert duckdb.sql("from 'work/jobs/main/aggregate/row.parquet'").fetchall()[1] == tuple(row.iloc[1])
    assert table.to_pylist()[1] == row.iloc[1].to_dict()
    assert values["text"] == "lines 2\n" and values["rows"] == [{"n": 0, "day": None}, {"n": 1, "day": NOON.date()}]
    assert repr(values["vector"]) == repr(numpy.load(io.BytesIO(cat("2", "vector")))) and values["vector"][0, 1] == 0.5


def test_rows_and_tables_may_be_larger_than_the_heap(monkeypatch):
    def large(path):
        text = "x" * 100_000
        columns = {"n": list(range(1000)), "text": [text] * 1000}
        kinds = {
            "1": pandas.DataFrame,
            "2": pyarrow.table,
            "3": lambda _: ({"n": n, "text": text} for n in range(1000)),
        }
        return kinds[path](columns) if path in kinds else None

    monkeypatch.setenv("TARMILL_JAVA_OPTS", "-Xmx96m")
    job = tarmill.run("in", "work", large, slots=1)
    assert [(type(value), len(value)) for _, value in job.results()] == [
        (kind, 1000) for kind in (pandas.DataFrame, pyarrow.Table, list)
    ]
    monkeypatch.delenv("TARMILL_JAVA_OPTS")
    assert duckdb.from_arrow(job.arrow()).aggregate("sum(n), sum(length(text))").fetchall() == [(1498500, 3 * 10**8)]


def test_rows_keep_their_types_and_order_and_only_a_new_one_runs(folder):
    log = folder / "calls"

    async def describe(row):
        await asyncio.sleep(0.01)
        with open(log, "a") as calls:
            print(row["id"], file=calls)
        return {"seen": repr(row)}

    rows = [
        {"id": "0801", "n": 2**60, "day": NOON, "price": Decimal("1.50"), "tags": ["a"], "raw": b"\0"},
        {"id": "12", "n": 1, "day": None, "price": Decimal("2"), "tags": [], "raw": b""},
    ]
    tarmill.run(rows, "work", describe, concurrency=4)
    rows.insert(1, {**rows[0], "id": "new"})
    frame = tarmill.run(pandas.DataFrame(rows, dtype=object), "work", describe, concurrency=4).df()
    assert sorted(log.read_text().split()) == ["0801", "12", "new"]
    assert frame["seen"].tolist() == list(map(repr, rows))
    assert frame.iloc[0].tolist()[1:-1] == list(rows[0].values())
    assert frame["id"].tolist() == ["0801", "new", "12"] and frame["day"].dtype.kind == "M"
    assert tarmill.run(rows[2:], "work", describe).df()["id"].tolist() == ["12"]


def test_a_list_of_paths_in_groups_and_batches(folder):
    names = ['b #1 "x".txt', 'b #1 "x".json', "a.txt"]
    for name in names:
        Path("in", name).write_text(name)

    def sizes(keys, groups):
        assert all(name.encode() == data for group in groups for name, data in group.items())
        return {"members": [sorted(group) for group in groups], "size": numpy.array([[len(key)] for key in keys])}

    options = dict(in_memory=True, group_by="stem", batch=2, returns=["members", "size"], no_copy=True)
    job = tarmill.run([Path("in", name) for name in names], "work", sizes, **options)
    assert list(job.results("members")) == [('b #1 "x"', sorted(names[:2])), ("a", ["a.txt"])]
    assert [name for name, _ in tarmill.run(["in/a.txt"], "work", sizes, **options).results("size")] == ["a"]


def test_try_later_waits_as_long_as_it_says(folder):
    def once(name, data):
        mark = folder / f"asked-{name}"
        if not mark.exists():
            mark.write_text(str(time.time()))
            raise tarmill.TryLater(after="1.5")
        return time.time() - float(mark.read_text())

    job = tarmill.run(["in/1", "in/2"], "work", once, in_memory=True, max_attempts=1)
    assert [waited >= 1.5 for _, waited in job.results()] == [True, True]
    assert json.loads(subprocess.check_output(["tarmill", "ls", "work", "--json"]).splitlines()[0])["attempts"] == 1


@pytest.mark.parametrize(
    "source, options, message",
    [
        ("in", {"in_memory": True}, "cannot be called with a name and bytes"),
        ("in", {"in_memory": True, "output": "a"}, "--output does not go with --in-memory"),
        ("in", {"concurrency": 2}, "needs --in-memory or --rows"),
        ("in", {"rate": "20"}, "20/s"),
        (["in/1", {"a": 1}], {}, "item 1 of the source is a dict"),
        ([{"a": object()}], {}, "row 0 of the source: it has a object"),
        ([], {}, "empty"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(tarmill.TarmillError, match=message):
        tarmill.run(source, "work", lambda path: None, **options)
    assert not Path("work/jobs/main/job.json").exists()


def test_a_sweep_has_typed_columns_and_its_shards_are_read_by_webdataset():
    def scaled(name, data, k, mode):
        return {"json": {"size": len(data) * k, "seen": repr(mode)}, "txt": name}

    options = dict(in_memory=True, returns=["json", "txt"], param={"k": numpy.arange(1, 3), "mode": ["7", 0.5]})
    frame = tarmill.run(["in/1", "in/2"], "work", scaled, **options).df("json")
    assert frame["size"].tolist() == [5, 5, 10, 10, 10, 10, 20, 20] and frame["k"].tolist() == [1, 1, 2, 2] * 2
    assert frame["seen"].tolist() == ["'7'", "0.5"] * 4
    subprocess.run(["tarmill", "export", "work", "out", "--shards", "8K"], check=True)
    shards = [f"out/{shard['url']}" for shard in json.loads(Path("out/index.json").read_text())["shardlist"]]
    # webdataset never closes a file that it has opened by itself.
    streams = ({"url": shard, "stream": io.BytesIO(Path(shard).read_bytes())} for shard in shards)
    samples = webdataset.tariterators.group_by_keys(webdataset.tariterators.tar_file_expander(streams))
    assert len(shards) == 3
    assert [(sample["txt"], json.loads(sample["json"])["size"]) for sample in samples] == list(
        zip([b"1"] * 4 + [b"2"] * 4, frame["size"])
    )
