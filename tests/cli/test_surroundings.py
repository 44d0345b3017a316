"""The command and the library in awkward surroundings. Every case needs a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from jaxcure.data.examples import TRAVEL

CAUSE = [sys.executable, "-m", "jaxcure", "cause"]
CONFIG = f"task = 'cause'\noutput = 'out'\ndata.files = '{TRAVEL.path}'\n"
POOL = """
import json, multiprocessing, sys
import jaxcure
from jaxcure.data.examples import TRAVEL

def work(table):
    x, y = table.iloc[:40, 0], table.iloc[:40, 1]
    model = jaxcure.explain(x, y, kernel="Lin + WN", search=False, effort="quick")
    run = jaxcure.run("run.toml")
    return [multiprocessing.current_process().daemon, model.rows_used, run.results["score"][0]]

if __name__ == "__main__":
    table = TRAVEL.read()
    jaxcure.cause(table.iloc[:, 0], table.iloc[:, 1], "reci")  # does not start JAX
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        print(json.dumps(pool.apply(work, [table])))
"""
LATE_FORK = """
import multiprocessing, numpy, jaxcure
x = numpy.arange(20.0)
jaxcure.cause(x, x**2, "lingam")
with multiprocessing.get_context("fork").Pool(1) as pool:
    for call, arguments in {
        jaxcure.cause: [x, x**2, "lingam"],
        jaxcure.explain: [x, x**2],
        jaxcure.run: ["run.toml", {"cluster.workers": 1}],
    }.items():
        try:
            pool.apply_async(call, arguments).get(60)
        except jaxcure.InputError as error:
            print(error)
"""
INTERRUPTED = """
import gc, signal, sys, traceback
from jaxcure.cli.app import main

def interrupt(phase, details):
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    if "jax" in sys.modules and not any("importlib" in file for file in files):
        gc.callbacks.remove(interrupt)
        signal.raise_signal({})

signal.signal(signal.SIGINT, signal.default_int_handler)
gc.callbacks.append(interrupt)
main()
"""
QUIET = {"capture_output": True, "check": False}


def finish(command, **settings):
    return subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path):
    def printed(cache):
        done = finish([*CAUSE, TRAVEL.path, "--method", "lingam"], JAXCURE_CACHE=str(cache))
        return done.stdout, done.stderr

    cache = tmp_path / "cache"
    expected = printed(cache)
    [entry] = cache.glob("jit_price-*")
    whole = entry.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"garbage" * 100):
        entry.write_bytes(damaged)
        assert printed(cache) == expected
    assert printed(entry / "a folder cannot be made in a file") == expected
    # Permissions would not stop root, but this stops anyone from writing the entry.
    entry.unlink()
    entry.symlink_to(tmp_path / "absent" / "entry")
    assert printed(cache) == expected


@pytest.mark.parametrize(
    "console", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
)
def test_a_console_that_is_not_utf_8_gets_escapes_and_the_report_gets_the_names(tmp_path, console):
    table, report = tmp_path / "table.csv", tmp_path / "report.html"
    TRAVEL.read().set_axis(["時間", "cost"], axis=1).to_csv(table, index=False)
    done = finish([*CAUSE, table, "--method", "reci", "--report", report], **console)
    assert done.stdout.startswith(rb"\u6642\u9593 causes cost")
    assert "時間 causes cost" in report.read_text("utf-8")
    assert b"--all-pairs" in finish([*CAUSE, "--help"], **console).stdout


def test_a_reader_that_has_left_does_not_cost_the_report(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*CAUSE, TRAVEL.path, "--method", "reci", "--report", tmp_path / "report.html"]
    status = subprocess.call(command, stdout=writing, stderr=writing)
    os.close(writing)
    assert status == 0
    assert "travel time causes" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("start", ["spawn", *["fork"] * (sys.platform == "linux")])
def test_it_works_in_a_daemonic_pool_worker(tmp_path, monkeypatch, start):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "script.py").write_text(POOL)
    (tmp_path / "mine.py").write_text("def score(x, y):\n    return float(x.max() > y.max())")
    (tmp_path / "run.toml").write_text(f"{CONFIG}settings.method = 'mine:score'")
    done = finish([sys.executable, "script.py", start])
    assert json.loads(done.stdout) == [True, 40, 0.5]
    assert done.stderr == b""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_worker_that_cannot_do_the_job_says_why(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.toml").write_text(CONFIG)
    *analyses, run = finish([sys.executable, "-c", LATE_FORK]).stdout.splitlines()
    assert [b"spawn" in line for line in analyses] == [True, True]
    assert b"cluster.workers" in run


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
@pytest.mark.parametrize(
    ("arguments", "number"),
    [(["cause", str(TRAVEL.path), "--method", "lingam"], 2), (["run", "run.toml"], 15)],
)
def test_a_signal_in_a_collectors_callback_still_stops(tmp_path, arguments, number):
    (tmp_path / "run.toml").write_text(CONFIG)
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED.format(number), *arguments], cwd=tmp_path, **QUIET
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (128 + number, False)


def test_csv_is_utf_8_on_any_console_and_a_report_can_go_down_a_pipe(tmp_path):
    table = tmp_path / "table.csv"
    TRAVEL.read().set_axis(["時間", "co\x1b[2Jst"], axis=1).to_csv(table, index=False)
    pipe = ["--report", "/dev/stdout"] if os.name == "posix" else []
    command = [*CAUSE, table, "--all-pairs", "--method", "reci", *pipe]
    printed = finish(command, PYTHONIOENCODING="cp1252").stdout.decode()
    assert "時間," in printed and "\x1b" not in printed
    assert ("</html>" in printed) == bool(pipe)


def test_a_backend_that_fails_to_start_gives_its_own_cause(tmp_path):
    (tmp_path / "run.toml").write_text(CONFIG)
    for command in ([*CAUSE, TRAVEL.path, "--method", "lingam"], [*CAUSE[:-1], "run", "run.toml"]):
        env = os.environ | {"JAX_PLATFORMS": "abacus"}
        done = subprocess.run(command, cwd=tmp_path, env=env, **QUIET)
        assert done.returncode == 2
        assert b"JAX could not start: Unable to initialize backend 'abacus'" in done.stderr
