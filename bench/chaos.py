"""Runs jobs calmly, and again while killing drivers, executors and workers: chaos.py LAUNCHER KILLS [OPTION...]

With `--master threads` there is only the driver to kill. It expects in.tar in the current folder.
Every run of the program is logged, so that the repeated work can be counted.
"""

import collections
import filecmp
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Counter, List, Optional

THREADS = "threads" in sys.argv
WORKERS = 0 if THREADS else 2
CORES = 4
KILLS_IN_A_JOB = int(os.environ.get("KILLS_IN_A_JOB", "200"))
SECRET = ["--secret-file", "secret"]
FOLD = ["--stdout", "n", "--reduce", "n=concat", "--reduce", "sum=sum"]
OUTPUT = ["--output", "sum={}"]
LOG = Path("ran").resolve()
# While this file exists, each file takes 0.1 s, so that a job does not run out before its kills do.
SLOW = Path("slow").resolve()
SCRIPT = f"[ ! -e {SLOW} ] || sleep 0.1; cat $0; echo $0 $PPID >> {LOG}"
FUNCTION = f"""import os, time
def run(path):
    time.sleep(0.1 * os.path.exists("{SLOW}"))
    print(open(path).read(), end="")
    with open("{LOG}", "a") as log:
        log.write(f"{{path}} {{os.getppid()}}\\n")
"""
IN_MEMORY = f"""import os, time
def run(name, data):
    time.sleep(0.1 * os.path.exists("{SLOW}"))
    print(data.decode(), end="")
    with open("{LOG}", "a") as log:
        log.write(f"{{name}} {{os.getppid()}}\\n")
    return {{"sum": data}}
"""
RETURNING = ["--python", "in_memory:run", "--returns", "sum"]
PROGRAMS = [
    ["--", "sh", "-c", SCRIPT],
    ["--python", "function:run"],
    ["--shell", "--pipefail", "--", SCRIPT.replace("$0", "{}")],
]


def start(*arguments: str) -> "subprocess.Popen[bytes]":
    with open("chaos.log", "ab") as log:
        return subprocess.Popen([sys.argv[1], *arguments], stderr=log)


def start_driver(program: List[str]) -> "subprocess.Popen[bytes]":
    place = ["--slots", str(CORES)] if THREADS else ["--pool", "127.0.0.1", "--slots", "0", *SECRET]
    return start("run", "in.tar", "work", *place, *FOLD, *sys.argv[3:], *program)


def start_worker() -> "subprocess.Popen[bytes]":
    return start("worker", "work", "--cores", str(CORES), *SECRET)


def child_of(parent: Optional[int], mark: str) -> Optional[int]:
    found = subprocess.run(["pgrep", "-P", str(parent), "-f", mark], capture_output=True, text=True).stdout.split()
    return int(found[0]) if found else None


def await_a_file(driver: "subprocess.Popen[bytes]", dice: random.Random, patience: float) -> None:
    """Most kills are to come while files are being run, and some while things are still starting."""
    before = LOG.stat().st_size
    while dice.random() < patience and LOG.stat().st_size == before and driver.poll() is None:
        time.sleep(0.1)


def kill_on_threads(program: List[str], dice: random.Random, most: int) -> Counter[str]:
    """As `run_under_kills`."""
    kills: Counter[str] = collections.Counter()
    while kills["driver"] < most:
        driver = start_driver(program)
        await_a_file(driver, dice, 0.99)
        try:
            assert driver.wait(dice.uniform(0, 1.5)) == 0, f"a driver ended with {driver.returncode}"
            break
        except subprocess.TimeoutExpired:
            driver.kill()
            driver.wait()
            kills["driver"] += 1
    SLOW.unlink()
    assert start_driver(program).wait() == 0, "the last driver failed"
    return kills


def run_under_kills(program: List[str], dice: random.Random, most: int) -> Counter[str]:
    """Runs one job to its end, and returns who was killed how often."""
    driver = start_driver(program)
    workers = [start_worker() for _ in range(WORKERS)]
    kills: Counter[str] = collections.Counter()
    try:
        while sum(kills.values()) < most and driver.poll() is None:
            # Kills come in bursts.
            await_a_file(driver, dice, 0.995)
            time.sleep(dice.uniform(0, 3))
            for _ in range(min(dice.randint(1, 40), most - sum(kills.values()))):
                time.sleep(dice.uniform(0, 0.4))
                victim = dice.choice(["driver", "worker", *["worker's JVM"] * 2, *["executor"] * 6])
                index = dice.randrange(WORKERS)
                jvm = child_of(workers[index].pid, "WorkerMain")
                pid = {"driver": driver.pid, "worker": workers[index].pid, "worker's JVM": jvm}.get(victim)
                pid = child_of(jvm, "ExecutorBackend") if victim == "executor" and jvm else pid
                if pid is None or driver.poll() is not None or not kill(pid):
                    continue
                kills[victim] += 1
                if victim == "driver":
                    driver.wait()
                    driver = start_driver(program)
                elif victim == "worker":
                    workers[index].wait()
                    workers[index] = start_worker()
        SLOW.unlink()
        assert driver.wait() == 0, f"the last driver ended with {driver.returncode}"
    finally:
        for process in [driver, *workers]:
            process.terminate()
            process.wait()
    return kills


def kill(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True


def check() -> int:
    """Compares the job with the calm one, and returns how many runs of the program were repeated."""
    for name in ("n", "sum"):
        assert filecmp.cmp(f"calm/jobs/main/aggregate/{name}", f"work/jobs/main/aggregate/{name}", shallow=False), name
    summary = json.loads(Path("work/jobs/main/summary.json").read_text())
    assert summary["failed"] == 0 and summary["done"] == summary["inputs"], summary
    # A run was wasted if the same file ran again later. An executor's slices hold at most a minute of 0.1 s files each.
    log = [line.split() for line in LOG.read_text().splitlines()]
    last = {name: index for index, (name, _) in enumerate(log)}
    wasted = collections.Counter(executor for index, (name, executor) in enumerate(log) if last[name] != index)
    most = max(wasted.values(), default=0)
    assert most <= CORES * 600, f"one executor's end repeated {most} files, more than {CORES} slices of a minute hold"
    return len(log) - len(last)


def main() -> None:
    subprocess.run([sys.argv[1], "run", "in.tar", "calm", "--quiet", *FOLD, *OUTPUT, "--", "cat"], check=True)
    Path("in_memory.py").write_text(IN_MEMORY)
    in_memory = [RETURNING, [*RETURNING, "--concurrency", "2"]]
    programs = in_memory if "--in-memory" in sys.argv else [OUTPUT + program for program in PROGRAMS]
    Path("function.py").write_text(FUNCTION)
    dice = random.Random(1)
    kills: Counter[str] = collections.Counter()
    for job, program in enumerate(itertools.cycle(programs), 1):
        shutil.rmtree("work", ignore_errors=True)
        LOG.write_text("")
        SLOW.touch()
        most = min(KILLS_IN_A_JOB, int(sys.argv[2]) - sum(kills.values()))
        kills += (kill_on_threads if THREADS else run_under_kills)(program, dice, most)
        print(f"job {job}: the calm run's aggregates, no file failed, {check()} runs repeated", flush=True)
        if sum(kills.values()) >= int(sys.argv[2]):
            break
    print(f"{sum(kills.values())} kills: {dict(kills)}")


if __name__ == "__main__":
    main()
