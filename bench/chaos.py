"""Runs one job calmly, and again while killing drivers, executors and workers at random: chaos.py LAUNCHER KILLS

It expects in.tar in the current folder. Every run of the program is logged, so that the repeated work can be counted.
"""

import collections
import filecmp
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List, Optional

WORKERS = 2
CORES = 4
SECRET = ["--secret-file", "secret"]
JOB = ["--stdout", "n", "--reduce", "n=concat", "--output", "sum={}", "--reduce", "sum=sum"]
LOG = Path("ran").resolve()


def start(*arguments: str) -> "subprocess.Popen[bytes]":
    with open("chaos.log", "ab") as log:
        return subprocess.Popen([sys.argv[1], *arguments], stderr=log)


def start_driver() -> "subprocess.Popen[bytes]":
    # While the file "slow" exists the job cannot run out before the kills do.
    program = f"[ ! -e {LOG.with_name('slow')} ] || sleep 0.1; cat $0; echo $0 $PPID >> {LOG}"
    return start(
        "run", "in.tar", "work", "--pool", "127.0.0.1", "--slots", "0", *SECRET, *JOB, "--", "sh", "-c", program
    )


def start_worker() -> "subprocess.Popen[bytes]":
    return start("worker", "work", "--cores", str(CORES), *SECRET)


def child_of(parent: Optional[int], mark: str) -> Optional[int]:
    found = subprocess.run(["pgrep", "-P", str(parent), "-f", mark], capture_output=True, text=True).stdout.split()
    return int(found[0]) if found else None


def runs() -> List[List[str]]:
    return [line.split() for line in LOG.read_text().splitlines()] if LOG.exists() else []


def main() -> None:
    subprocess.run([sys.argv[1], "run", "in.tar", "calm", *JOB, "--", "cat"], stderr=subprocess.DEVNULL, check=True)
    dice = random.Random(1)
    Path("slow").touch()
    driver = start_driver()
    workers = [start_worker() for _ in range(WORKERS)]
    kills: Dict[str, int] = collections.Counter()
    try:
        while sum(kills.values()) < int(sys.argv[2]):
            # Mostly strike while files are being run; sometimes while things are still starting.
            before = len(runs())
            while dice.random() < 0.98 and len(runs()) == before and driver.poll() is None:
                time.sleep(0.25)
            time.sleep(dice.uniform(0, 4))
            assert driver.poll() is None, f"the driver ended by itself with {driver.returncode}"
            victim = dice.choice(["driver", "executor", "executor", "worker", "worker's JVM"])
            index = dice.randrange(WORKERS)
            jvm = child_of(workers[index].pid, "WorkerMain")
            pid = {"driver": driver.pid, "worker": workers[index].pid, "worker's JVM": jvm}.get(victim)
            pid = child_of(jvm, "ExecutorBackend") if victim == "executor" and jvm else pid
            if pid is None:
                continue
            os.kill(pid, signal.SIGKILL)
            kills[victim] += 1
            if victim == "driver":
                driver.wait()
                driver = start_driver()
            elif victim == "worker":
                workers[index].wait()
                workers[index] = start_worker()
        Path("slow").unlink()
        assert driver.wait() == 0, f"the last driver ended with {driver.returncode}"
    finally:
        for process in [driver, *workers]:
            process.terminate()
            process.wait()
    report(kills)


def report(kills: Dict[str, int]) -> None:
    for name in ("n", "sum"):
        assert filecmp.cmp(f"calm/jobs/main/aggregate/{name}", f"work/jobs/main/aggregate/{name}", shallow=False), name
    # A run was wasted if the same file ran again later. An executor's slices hold at most a minute of 0.1 s files each.
    log = runs()
    last = {name: index for index, (name, _) in enumerate(log)}
    wasted: Dict[str, int] = collections.Counter()
    for index, (name, executor) in enumerate(log):
        if last[name] != index:
            wasted[executor] += 1
    most = max(wasted.values(), default=0)
    in_hand = CORES * 600
    assert most <= in_hand, f"one executor's end repeated {most} files, more than {CORES} slices of a minute hold"
    print(f"{sum(kills.values())} kills {dict(kills)}: the aggregates equal the calm run's")
    print(
        f"{len(log) - len(last)} of {len(last)} files ran again, from {len(wasted)} executors; at most {most} from one"
    )


if __name__ == "__main__":
    main()
