import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tarmill

CHECKOUT = Path(__file__).parents[2]
pytestmark = pytest.mark.filterwarnings("error")


def until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_lines_of_the_readme(folder, script):
    (folder / "examples").symlink_to(CHECKOUT / "examples")
    printed = script(re.search(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.S)[1])
    assert re.match(r" +file +lines +long\n0 +notes/\S+ +\d+ +True\n", printed)
    assert "40 done" in subprocess.check_output(["tarmill", "status", "work", "--job", "lines"], text=True)


def test_results_failures_and_a_retry():
    bad = "4"

    def analyse(path, pair, limit):
        assert path != bad, "unlucky"
        row = {"n": len(Path(path).read_text()) // 5, "code": "0801", "pair": repr(pair), "python": sys.prefix}
        return {**row, "id": 2**60 + limit} if path == "1" else row

    with pytest.warns(tarmill.TarmillWarning, match="5 done, 1 failed") as caught:
        job = tarmill.run("in", "work", analyse, args={"pair": (1, 2), "limit": 1}, reduce={"result": "csv"})
    assert caught[0].filename == __file__
    assert repr(job).endswith("work (failed): 5 done, 1 failed>")
    (failure,) = job.failures()
    assert (failure.name, failure.cause) == ("4", "exit")
    assert failure.message.startswith("AssertionError: unlucky")
    assert 'assert path != bad, "unlucky"' in failure.traceback
    with pytest.warns(tarmill.TarmillWarning, match="1 failed") as caught:
        frame = job.df()
    assert caught[0].filename == __file__
    assert frame["file"].tolist() == list("12356")
    assert frame.iloc[0].tolist() == ["1", 1, "0801", "(1, 2)", sys.prefix, 2**60 + 1]
    assert (frame["n"].dtype, frame["id"].dtype) == ("int64", "Int64")

    bad = ""
    with pytest.warns(tarmill.TarmillWarning, match="Versions are mixed: 5 files are stale"):
        job.retry(analyse)
    again = tarmill.open("work")
    assert (again.done, again.failed, again.pending) == (6, 0, 0)
    with pytest.warns(tarmill.TarmillWarning, match="5 stale"):
        assert len(again.aggregate("result").read_text().splitlines()) == 7


def test_a_colleague_retries_a_function_from_the_workspace_alone(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder / "first"))
    mended = str(folder / "mended")

    def analyse(path):
        import pandas

        return pandas.__name__ if os.path.exists(mended) else 1 / 0

    with pytest.warns(tarmill.TarmillWarning, match="1 failed"):
        tarmill.run("in", "work", analyse, include="1", max_attempts=1)
    shutil.rmtree(folder / "first/.tarmill")
    Path(mended).touch()
    job = tarmill.open("work").retry()
    assert list(job.results()) == [("1", "pandas")]
    assert {"Python", "pandas", "numpy"} <= set(job.provenance("1")["version"]["software"])


def test_a_retry_neither_keeps_an_old_keyword_nor_loses_one():
    def analyse(path, limit="default"):
        if limit != (2,):
            raise AssertionError

    with pytest.warns(tarmill.TarmillWarning, match="1 failed"):
        job = tarmill.run("in", "work", analyse, args={"limit": (1,)}, include="1")
        assert "started with limit" in tarmill.open("work").retry(analyse).failures()[0].message
        assert job.retry(args={"limit": 3}).failures()[0].message == "AssertionError"
    assert job.retry(analyse, args={"limit": (2,)}).done == 1


def test_a_command_and_its_outputs(folder):
    name = "é \n" + "x" * 120
    (folder / "in" / name).write_text("a,b\n1,x\n")
    job = tarmill.run(folder / "in", "work", ["cat", "{}"], stdout="copy", exclude=["[2-6]"], job="copies")
    assert list(job.outputs("copy")) == [("1", b"line\n"), (name, b"a,b\n1,x\n")]
    assert next(job.outputs("copy"))[0] == "1"
    with pytest.raises(tarmill.TarmillError, match="no done file has an output result"):
        list(job.outputs("result"))


def test_mistakes_are_exceptions_with_tarmills_message(monkeypatch, folder):
    with pytest.raises(tarmill.TarmillError, match="Did you mean --timeout") as caught:
        tarmill.run("in", "work", "json:loads", timeuot="2m")
    assert caught.value.exit_code == 2
    with pytest.raises(tarmill.TarmillError, match="not a workspace"):
        tarmill.open("in")
    with open(os.devnull, "w") as log, pytest.raises(tarmill.TarmillError, match="cannot be sent"):
        tarmill.run("in", "work", lambda path: log.write(path))
    (folder / "bin").mkdir()
    for program in ("bash", "dirname"):
        (folder / "bin" / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(tarmill.TarmillError, match="^Java was not found"):
        tarmill.open("work")


def test_what_is_finished_can_be_read_after_a_run_has_raised(folder):
    (folder / "there").write_text("1")
    job = tarmill.start("{there,absent}", "work", ["cat"])
    with pytest.raises(tarmill.TarmillError, match="absent"):
        job.wait()
    assert job.done == 1


def test_stop_and_ctrl_c_keep_what_is_finished(folder):
    line = f"echo {{}} >>{folder}/ran; sleep 1.5"
    job = tarmill.start("in", "work", line, shell=True, slots=1)
    assert "running" in repr(job)
    until((folder / "ran").exists)
    with pytest.warns(tarmill.TarmillWarning, match="halted"):
        job.stop()
    done = job.done
    assert 0 < done == len((folder / "ran").read_text().split()) < 4

    code = f"import signal, tarmill; signal.signal(2, signal.default_int_handler); tarmill.run('in', 'work', {line!r},"
    caller = subprocess.Popen([sys.executable, "-c", code + " shell=True, slots=1)"], start_new_session=True)
    until(lambda: len((folder / "ran").read_text().split()) > done + 1)
    os.killpg(caller.pid, signal.SIGINT)
    assert caller.wait() == -signal.SIGINT
    assert "(incomplete)" in repr(tarmill.open("work"))
    assert tarmill.open("work").done > done


def test_a_sample_gives_its_own_rows_and_the_whole_runs_only_the_rest(folder, capfd):
    log = folder / "calls"

    def count(path):
        with open(log, "a") as calls:
            print(path, file=calls)
        return {"lines": len(Path(path).read_text()) // 5}

    job = tarmill.run("in", "work", count, sample=2, no_copy=True, reduce={"result": "sum"})
    chosen = sorted(log.read_text().split())
    assert len(chosen) == 2
    assert "a sample of 2" in capfd.readouterr().err
    assert job.df()["file"].tolist() == chosen
    with pytest.warns(tarmill.TarmillWarning, match="a sample of 2"):
        assert job.aggregate("result") == folder / "work/jobs/main/sample/result"

    job = tarmill.run("in", "work", count, no_copy=True, reduce={"result": "sum"})
    assert job.df()["file"].tolist() == sorted(log.read_text().split()) == list("123456")
