"""Print each unit of a job as a line of JSON: python3 read_workspace.py WORK JOB

This follows docs/format.md, and only reads. It needs the zstd program. It does not verify
CRC32C checksums. It refuses groups of --split-every pieces, and column keys over 180 bytes.
"""

from __future__ import annotations

import itertools
import json
import re
import signal
import struct
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any


class Reader:
    """Takes the format's values from the front of some bytes. It is true until their end."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise ValueError("the data ends early")
        return self.data[self.at - size : self.at]

    def number(self) -> int:
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.number() << 7)

    def numbers(self, count: int) -> list[int]:
        return [self.number() for _ in range(count)]

    def blob(self) -> bytes:
        return self.take(self.number())

    def text(self) -> str:
        return self.blob().decode(errors="replace")


def unzstd(data: bytes) -> bytes:
    return subprocess.run(["zstd", "-dcq"], input=data, stdout=subprocess.PIPE, check=True).stdout


def journal(folder: Path, last_type: int) -> Iterator[tuple[int, Reader]]:
    """Yield the type and the fields of each record."""
    names = (re.fullmatch(r"(\d+)-(\d+)\.log", path.name) for path in folder.glob("*"))
    files = [(int(name[1]), int(name[2]), folder / name[0]) for name in names if name]
    done = 0
    for first, last, path in sorted(files, key=lambda file: (file[0], -file[1])):
        if last <= done:
            continue
        file, frames = Reader(path.read_bytes()), []
        try:
            for expected in range(done + 1, last + 1):
                magic, version, number, size = struct.unpack(">8sIQI", file.take(24))
                if magic == b"tarmillJ" and 2 <= version <= 255:
                    sys.exit(f"{path} is too new")
                if (magic, version, number) != (b"tarmillJ", 1, expected):
                    raise ValueError(f"segment {expected} is missing or damaged")
                frames.append(file.take(size + 4)[:size])
            records = Reader(unzstd(b"".join(frames)))
        except (ValueError, subprocess.CalledProcessError) as error:
            if done + 1 == first == last == max(file[1] for file in files):
                return
            sys.exit(f"{path}: {error}")
        done = last
        while records:
            record = Reader(records.blob())
            kind = record.number()
            if kind > last_type:
                sys.exit(f"{path} is too new")
            if kind:
                yield kind, record


@dataclass
class Input:
    number: int
    ends: int  # The input that stops counting, or 0.
    bad: bool
    name: str
    path: str
    piece: int = 0
    row: Any = None


@dataclass
class Unit:
    number: int
    name: str
    bad: bool


Batch = tuple[dict[str, Any], list[Input]]


def skip_span(r: Reader) -> None:
    kind = r.number()
    if kind == 5:
        skip_span(r)
        skip_span(r)
    else:
        r.numbers([1, 1, 2, 3, 5][kind])


def read_input(r: Reader) -> Input:
    number, ends, bad, name = r.number(), r.number(), r.text(), r.text()
    flags, path = r.number(), r.text()
    entry = Input(number, ends, bool(bad), name, name + path if flags & 1 else path)
    if r.number():
        r.numbers(5)  # The extent.
    if flags & 4:
        _, bits = r.numbers(2)
        entry.piece = bits >> 3
        if entry.piece:
            r.number()
        if bits & 4:
            entry.row = json.loads(r.text())
    if flags & 8:  # Where it is in the source.
        r.numbers(4)
        skip_span(r)
        r.text()
        r.numbers(3)
    return entry


def read_catalog(work: Path) -> tuple[list[Batch], list[Input]]:
    """Return all batches, and the inputs that count, in order."""
    batches: list[Batch] = []
    inputs: dict[int, Input] = {}
    for kind, r in journal(work / "catalog", 2):
        if kind == 1:
            batches.append((json.loads(r.text()), []))
            r.text()  # The source record.
            for _ in range(r.number()):
                r.text()  # A pack.
            while r:
                entry = read_input(r)
                batches[-1][1].append(entry)
                inputs[entry.number] = entry
        while kind == 2 and r:
            first, length = r.numbers(2)
            for number in range(first, first + length):
                inputs[number] = inputs.pop(number)
    ended = {entry.ends for _, entries in batches for entry in entries}
    return batches, [entry for entry in inputs.values() if entry.number not in ended]


def key_of(name: str, by: str) -> str:
    """Return the key that --group-by gives a name, or "" for none."""
    folder, slash, base = name.rpartition("/")
    if by == "stem":
        return folder + slash + base.split(".")[0]
    if by == "folder":
        return folder or "."
    match = re.search(by, name)
    return (match[1] or "").strip("/") if match else ""


def groups(batches: list[Batch], inputs: list[Input], by: str, size: int) -> list[Unit]:
    numbers = itertools.count(1)
    latest: dict[str, int] = {}
    members: dict[str, set[int]] = {}
    keys: dict[int, str] = {}
    opened: set[str] = set()

    def open_key(key: str) -> set[int]:
        if key not in opened:
            opened.add(key)
            latest[key] = next(numbers)
        return members.setdefault(key, set())

    for state, entries in batches:
        for entry in entries:
            if entry.piece:
                sys.exit("groups of --split-every pieces are not supported")
            old, new = keys.get(entry.ends, ""), ""
            if entry.ends in members.get(old, ()):
                open_key(old).remove(entry.ends)
            if entry.number not in keys and entry.ends != entry.number:
                new = key_of(entry.name, by) or (entry.name if entry.bad else "")
            keys.setdefault(entry.number, new)
            if new:
                open_key(new).add(entry.number)
            opened -= {key for key in (old, new) if key and 0 < size == len(members[key])}
        if state["complete"]:
            opened.clear()
    units: dict[str, Unit] = {}
    for entry in inputs:
        if key := keys[entry.number]:
            unit = units.setdefault(key, Unit(latest[key], key, size not in (0, len(members[key]))))
            unit.bad |= entry.bad
    return list(units.values())


def escape(value: str) -> str:
    return re.sub(r"[%/\x00-\x1f\x7f]", lambda match: f"%{ord(match[0]):02X}", value)


def group_cell(entry: Input, by: str | None) -> str | None:
    """Return the cell that --group-by column: names, or None without that option."""
    return str(entry.row.get(by.removeprefix("column:"), "")).strip() if by and by.startswith("column:") else None


def row_key(entry: Input, by: str | None) -> str:
    name = entry.path.removeprefix("row/")
    cell = group_cell(entry, by)
    if cell is None:
        return key_of(name, by) if by else name
    key = re.sub(r"^\.", "%2E", escape(cell)) or name
    if len(key.encode()) > 180:
        sys.exit("keys of over 180 bytes are not supported")
    return key


def sheet(batches: list[Batch], by: str | None, size: int) -> list[Unit]:
    numbers = itertools.count(1)
    inputs: dict[int, Input] = {}
    rows: dict[str, set[int]] = {}  # By key.
    files: dict[str, int] = {}  # By path.
    users: dict[str, list[str]] = {}  # The keys of the units that were made with a path.
    queue: dict[str, None] = {}
    units: dict[str, int] = {}

    def change(entry: Input, counts: bool) -> None:
        if entry.path.startswith("row/"):
            keys = [row_key(entry, by)]
            members = rows.setdefault(keys[0], set())
            (members.add if counts else members.discard)(entry.number)
        else:
            keys = users.pop(entry.path, [])
            if counts:
                files[entry.path] = entry.number
            elif files.get(entry.path) == entry.number:
                del files[entry.path]
        for key in filter(None, keys):
            queue[key] = None
            units.pop(key, None)

    def paths(key: str) -> set[str]:
        return {path for n in rows[key] for path in inputs[n].row.get("tarmill:files", {}).values()}

    for state, entries in batches:
        for entry in entries:
            if entry.ends in inputs:
                change(inputs[entry.ends], False)
            if entry.number not in inputs and entry.ends != entry.number:
                change(entry, True)
            inputs[entry.number] = entry
        for key in list(queue) if state["complete"] or (state["error"] and not by) else []:
            if state["complete"] or paths(key) <= files.keys():
                del queue[key]
                if rows[key]:
                    units[key] = next(numbers)
                    for path in paths(key):
                        users.setdefault(path, []).append(key)
    result = []
    for key in sorted(units, key=lambda k: min(int(inputs[n].row["tarmill:row"]) for n in rows[k])):
        members = rows[key] | {files[path] for path in paths(key) if path in files}
        bad = size not in (0, len(rows[key])) or any(inputs[n].bad for n in members)
        ungrouped = any(group_cell(inputs[n], by) == "" for n in rows[key])
        result.append(Unit(units[key], key, bad or ungrouped))
    return result


def sweep(bases: list[Unit], grid: dict[str, Any]) -> list[Unit]:
    axes = [[f"{axis['name']}={escape(value)}" for value in axis["values"]] for axis in grid["axes"]]
    labels = [",".join(pairs) for pairs in itertools.product(*axes)]
    return [
        Unit(number, f"{base.name}@{label}" if label else base.name, base.bad)
        for base in bases
        for number, label in enumerate(labels, grid["after"] + (base.number - 1) * len(labels) + 1)
    ]


def read_outcome(r: Reader) -> tuple[int, int, int]:
    """Return the unit, the cause and the effect."""
    unit, cause, _ = r.numbers(3)
    r.text()  # The error.
    r.numbers(4)  # Times and memory.
    effect = 0
    if cause & 64:
        effect, _, saved = r.number(), r.text(), r.text()
        r.numbers(2 if saved else 0)
    r.numbers(1 if cause & 128 else 0)
    if cause & ~192 > 11:
        sys.exit("the ledger is too new")
    return unit, cause & 63, effect


@dataclass
class State:
    pack: str = ""  # Empty without a result.
    stored_as: int = 0
    failures: int = 0
    given_up: bool = False
    cancelled: bool = False
    rejected: bool = False


def read_ledger(job: Path) -> dict[int, State]:
    states: dict[int, State] = {}
    succeeded: dict[str, set[int]] = {}  # By pack.
    for kind, r in journal(job / "ledger", 9):
        if kind == 1:  # Attempts.
            pack, _, _, _, maximum = r.text(), r.number(), r.text(), r.text(), r.number()
            while r:
                unit, cause, effect = read_outcome(r)
                state = states.setdefault(unit, State())
                if cause == 0:
                    succeeded.setdefault(pack, set()).add(unit)
                if state.pack or state.cancelled:
                    continue
                if cause == 0:
                    state.pack, state.stored_as, state.given_up = pack, unit, False
                elif effect < 2:
                    state.failures += 1
                    state.given_up |= state.failures >= maximum or effect == 1 or cause >= 7
                state.cancelled = cause == 10
        elif kind in (2, 8):  # Reopen, which starts with an epoch, and set aside.
            r.numbers(1 if kind == 2 else 0)
            while r:
                states.pop(r.number(), None)
        elif kind == 3:  # Pardon.
            while r:
                state = states.setdefault(r.number(), State())
                state.failures, state.given_up = max(0, state.failures - 1), state.cancelled
        elif kind == 4:  # Reject.
            state = states.setdefault(r.number(), State())
            state.rejected |= state.pack == r.text()
        elif kind == 5:  # Reducers.
            for state in states.values():
                state.rejected = False
        elif kind == 7:  # Repack.
            old, new = r.text(), r.text()
            succeeded[new] = succeeded.pop(old, set())
            for state in states.values():
                if state.pack == old:
                    state.pack = new
        elif kind == 9:  # Reuse.
            pack = ""
            while r:
                unit, made_for, _ = r.numbers(3)
                pack = r.text() or pack
                done = made_for in succeeded.get(pack, ())
                states[unit] = State(pack, made_for) if done else State(given_up=True)
    return states


@lru_cache(maxsize=16)
def read_frames(pack: Path, offset: int, length: int) -> bytes:
    with pack.open("rb") as file:
        file.seek(offset)
        return unzstd(file.read(length))


@lru_cache(maxsize=16)
def read_index(pack: Path) -> dict[int, dict[str, list[int]]]:
    """Return the extents of each unit's outputs."""
    with pack.open("rb") as file:
        end = file.seek(-20, 2)
        length, _, version, magic = struct.unpack(">III8s", file.read())
    if (magic, version) != (b"tarmillP", 1):
        sys.exit(f"{pack} is damaged or too new")
    index = Reader(read_frames(pack, end - length, length))
    entries = [(index.text(), index.numbers(5)) for _ in range(index.number())]
    attachment = Reader(index.blob())
    attachment.text()  # The machine.
    attachment.text()  # The version.
    units: dict[int, dict[str, list[int]]] = {}
    while attachment:
        attempt = Reader(attachment.blob())
        outputs = units[read_outcome(attempt)[0]] = {}
        attempt.text()  # The name.
        attempt.text()  # The command.
        parts = Reader(attempt.blob())
        while parts:
            kind, name, _, entry = parts.number(), parts.text(), parts.text(), parts.number()
            if kind in (0, 4):
                outputs[name] = entries[entry][1]
    return units


def main(work: Path, job: Path) -> None:
    if json.loads((work / "tarmill.json").read_bytes())["format"] > 3:
        sys.exit(f"{work} is too new")
    if (job / "dropped").exists():
        sys.exit(f"{job} was dropped")
    settings = json.loads((job / "job.json").read_bytes())
    grouping = settings.get("grouping") or {"by": None, "size": 0}
    batches, inputs = read_catalog(work)
    if batches and batches[-1][0].get("sheet"):
        units = sheet(batches, grouping["by"], grouping["size"])
    elif grouping["by"]:
        units = groups(batches, inputs, grouping["by"], grouping["size"])
    else:
        units = [Unit(entry.number, entry.name, entry.bad) for entry in inputs]
    if settings.get("sweep"):
        units = sweep(units, settings["sweep"]["grids"][-1])
    states = read_ledger(job)
    for unit in units:
        state = states.get(unit.number, State())
        failed = unit.bad or state.rejected or state.given_up
        word = "failed" if failed else "done" if state.pack else "pending"
        outputs = {}
        if word == "done":
            pack = work / state.pack
            for name, (offset, length, skip, size, _) in read_index(pack)[state.stored_as].items():
                data = read_frames(pack, offset, length)[skip : skip + size]
                outputs[name] = data.decode(errors="replace")
        print(json.dumps({"name": unit.name, "state": word, "outputs": outputs}))


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if len(sys.argv) != 3:
        sys.exit("usage: read_workspace.py WORK JOB")
    try:
        main(Path(sys.argv[1]), Path(sys.argv[1], "jobs", sys.argv[2]))
    except (OSError, ValueError, subprocess.CalledProcessError) as problem:
        sys.exit(str(problem))
