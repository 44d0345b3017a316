"""After any interruption, resuming repeats nothing and ends as an undisturbed run does."""

import errno
import itertools
import os
import signal
import subprocess
import sys
import time

import pytest

import jaxcure
from jaxcure import InputError
from jaxcure.runs import open_run
from jaxcure.runs.execution import local
from jaxcure.runs.execution.hosts import Function

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")

KILLED_AT_A_WRITE = """
import os, pathlib, signal, sys
import jaxcure
config, where, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
replace = pathlib.Path.replace

def replace_or_die(draft, target):
    global count
    count -= where in str(target.relative_to(pathlib.Path(config).resolve().parent))
    if count == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(draft, target)

pathlib.Path.replace = replace_or_die
jaxcure.run(config)
"""

WAITS_AT_PAIR_1 = """
import os, pathlib, time

def score(x, y):
    if len(x) == 31 and (hold := pathlib.Path(__file__).with_name("hold")).exists():
        hold.with_name("pid").write_text(str(os.getpid()))
        time.sleep(300)
    return x.std()
"""


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


@pytest.fixture
def undisturbed(project, twin):
    project.pairs(6), twin.pairs(6)
    project.config()
    jaxcure.run(twin.config())
    return twin.table()


@pytest.mark.parametrize(
    ("where", "count", "finished"), [("run.json", 1, 0), ("items", 4, 3), ("results.csv", 1, 6)]
)
def test_sigkill_in_the_middle_of_a_write(project, undisturbed, where, count, finished):
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT_A_WRITE, project.path, where, str(count)]
    )
    assert killed.returncode == -signal.SIGKILL
    before = project.stamps()
    assert len(before) == finished
    assert jaxcure.run(project.path).computed == 6 - finished
    assert before.items() <= project.stamps().items()
    assert project.table() == undisturbed
    assert not list(project.out.rglob("*.draft"))


def test_a_disk_that_fills_at_any_write(project, undisturbed, monkeypatch):
    fsync = os.fsync
    for room in range(9):  # the manifest, the list of running jobs, six results and the table
        project.out = project.folder / f"out{room}"
        writes = itertools.count()

        def full_disk(file, room=room, writes=writes):
            if next(writes) >= room:
                os.ftruncate(file, 5)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(file)

        with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
            patch.setattr(os, "fsync", full_disk)
            jaxcure.run(project.path, {"output": project.out})
        before = project.stamps()
        assert len(before) == max(0, room - 2)
        assert jaxcure.run(project.path, {"output": project.out}).computed == 6 - len(before)
        assert before.items() <= project.stamps().items()
        assert project.table() == undisturbed


def test_sigterm_ends_the_command_cleanly_and_a_failure_sets_its_status(project, twin):
    for own in (project, twin):
        own.pairs(4)
        own.write("pairs/bad.csv", "")
        own.write("own.py", WAITS_AT_PAIR_1)
        own.config(method="own:score")
    hold, pid = project.write("hold", ""), project.folder / "pid"
    environment = os.environ | {"JAXCURE_CACHE": str(twin.folder / "cache")}
    with subprocess.Popen(
        project.command, stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            wait_for(lambda: pid.exists() and pid.read_text() and len(project.stamps()) >= 3)
            process.terminate()
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 143
    assert "device: " in said and "running again resumes" in said and "Traceback" not in said
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
    assert open_run(project.out).results.status[1] == "pending"
    assert "pending" in project.table()

    hold.unlink()
    resumed = subprocess.run(project.command, capture_output=True, text=True, env=environment)
    assert resumed.returncode == 1
    assert resumed.stdout.endswith("4 done, 1 failed\n")
    assert "pairs/bad.csv failed" in resumed.stderr
    jaxcure.run(twin.path)
    assert project.table().replace(str(project.folder), str(twin.folder)) == twin.table()


def test_a_job_that_kills_the_process_is_singled_out_on_resuming(project, monkeypatch):
    project.pairs(2)
    run = jaxcure.run(project.config())
    expected = run.results
    for file in (project.out / "items").iterdir():
        file.unlink()
    project.write(
        "out/running.json", str([own.key for own in run.manifest.items]).replace("'", '"')
    )
    project.write(
        "deadly.py",
        """
        import os

        def deliveries_of(batch):
            if any(len(work.sample.table) == 31 for work in batch.works):
                os._exit(11)
            from jaxcure.runs.execution import compute
            return compute.deliveries_of(batch)
        """,
    )
    monkeypatch.setattr(
        local, "_DELIVERIES_OF", Function("deadly:deliveries_of", "", str(project.folder))
    )
    results = jaxcure.run(project.path).results
    assert results.score[0] == expected.score[0]
    assert results.error[1] == "its process crashed (exit status 11)"
