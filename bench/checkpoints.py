"""Runs files that save their state calmly, and again under stops and kills: checkpoints.py LAUNCHER EVENTS

It expects the folder "in". The program logs every step, so that the work that was done twice can be counted.
"""

import collections
import filecmp
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Counter

from chaos import SECRET, child_of, kill, start, start_worker

LOG = Path("steps").resolve()
# Each of its 40 steps hashes the state. While the file "slow" exists, a step takes 0.15 s. It just prints
# its result at the end.
SCRIPT = f"""trap 'stop=1' TERM
[ -e state ] && read -r step hash <state || {{ step=0; hash=$1; }}
while [ "$step" -lt 40 ] && [ -z "$stop" ]; do
    next=$(trap '' TERM; echo "$hash" | cksum) || break
    hash=$next step=$((step + 1))
    echo "$1 $step" >>{LOG}
    [ ! -e {LOG.parent}/slow ] || sleep 0.15
done
[ "$step" != 40 ] || echo "$hash"
echo "$step $hash" >state
"""
JOB = ["--checkpoint", "state", "--checkpoint-every", "2s", "--stdout", "hash", "--reduce", "hash=concat"]
PROGRAM = ["--", "sh", "job.sh"]
EVENTS = ["stop a worker"] * 3 + ["kill a worker"] * 2 + ["kill an executor"] * 3 + ["stop the run", "kill the run"]


def start_driver() -> "subprocess.Popen[bytes]":
    return start("run", "in", "work", "--pool", "127.0.0.1", "--slots", "0", *SECRET, *JOB, *PROGRAM)


def run_under_events(most: int) -> Counter[str]:
    dice = random.Random(1)
    events: Counter[str] = collections.Counter()
    processes = [start_driver(), start_worker(), start_worker()]
    try:
        while sum(events.values()) < most and processes[0].poll() is None:
            before = LOG.stat().st_size
            while LOG.stat().st_size == before and processes[0].poll() is None:
                time.sleep(0.1)
            time.sleep(dice.uniform(0.5, 4))
            event = dice.choice(EVENTS)
            index = 0 if event.endswith("run") else dice.choice([1, 2])
            if event.endswith("executor"):
                jvm = child_of(processes[index].pid, "WorkerMain")
                executor = child_of(jvm, "ExecutorBackend") if jvm else None
                events[event] += bool(executor and kill(executor))
                continue
            (processes[index].terminate if event.startswith("stop") else processes[index].kill)()
            processes[index].wait()
            processes[index] = start_worker() if index else start_driver()
            events[event] += 1
        Path("slow").unlink()
        assert processes[0].wait() == 0, f"the last driver ended with {processes[0].returncode}"
    finally:
        for process in processes:
            process.terminate()
            process.wait()
    return events


def main() -> None:
    Path("job.sh").write_text(SCRIPT)
    assert start("run", "in", "calm", *JOB, *PROGRAM).wait() == 0
    needed = len(LOG.read_text().splitlines())
    LOG.write_text("")
    Path("slow").touch()
    events = run_under_events(int(sys.argv[2]))
    assert filecmp.cmp("calm/jobs/main/aggregate/hash", "work/jobs/main/aggregate/hash", shallow=False)
    twice = len(LOG.read_text().splitlines()) - needed
    print(f"{sum(events.values())} events: {dict(events)}")
    print(f"the calm run's aggregate; {twice} of {needed} steps were done again ({twice / needed:.1%})")


if __name__ == "__main__":
    main()
