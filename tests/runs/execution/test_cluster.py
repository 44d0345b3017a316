"""Runs on real Dask clusters, which these tests start on loopback."""

import asyncio
import os
import sys
from types import SimpleNamespace

import pytest

import jaxcure
from jaxcure import InputError

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")  # a dependency of Dask

from jaxcure.runs.execution import cluster  # noqa: E402
from jaxcure.runs.execution.local_cluster import local_cluster  # noqa: E402

KILLS_ITS_WORKER = """
import os, pathlib, signal

def score(x, y):
    fuse = pathlib.Path(__file__).with_name("fuse")
    if len(x) == 33 and fuse.exists():
        fuse.unlink()
        os.kill(os.getppid(), signal.SIGKILL)
    return x.std()
"""


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JAXCURE_CACHE", str(tmp_path / "cache"))


def listening():
    """The addresses on which this process and its children accept connections."""
    addresses = set()
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        try:
            addresses |= {own.laddr for own in process.net_connections() if own.status == "LISTEN"}
        except psutil.NoSuchProcess:
            continue
    return addresses


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
def test_two_local_workers_of_which_one_is_killed(project, twin):
    for own in (project, twin):
        own.pairs(6)
        own.write("own.py", KILLS_ITS_WORKER)
        own.config('[sweep]\nmethod = ["reci", "own:score"]')
    jaxcure.run(twin.path)
    fuse, ports, delivered = project.write("fuse", ""), set(), []

    def watch(fraction, step):
        ports.update(listening() if fraction and not ports else ())
        delivered.extend(set(project.stamps().items()) - set(delivered))

    run = jaxcure.run(project.path, {"cluster.workers": 2}, progress=watch)
    assert not fuse.exists()
    assert project.table() == twin.table()
    assert len(delivered) == run.computed == 12
    assert run.manifest.starts[0].device.startswith("2 Dask workers at tls://127.0.0.1:")
    assert len(ports) >= 5 and {own.ip for own in ports} == {"127.0.0.1"}
    assert not ports & listening()


@pytest.fixture
def scheduler():
    """A cluster that the run does not own, in threads so that tests can reach into its worker."""
    private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.SpecCluster(
        {0: {"cls": distributed.Worker, "options": private | {"nthreads": 1}}},
        {"cls": distributed.Scheduler, "options": private | {"port": 0}},
    ) as started:
        yield started


@pytest.fixture(autouse=True)
def no_global_cache(monkeypatch):
    monkeypatch.setattr(cluster, "enable_compilation_cache", lambda: None)


def test_a_scheduler_address_with_a_job_that_kills_every_worker(
    project, twin, scheduler, monkeypatch
):
    project.pairs(5), twin.pairs(5)
    jaxcure.run(twin.config())
    deliveries_of = cluster.deliveries_of

    def deadly(batch, hosts):
        if any(len(work.sample.table) == 32 for work in batch.works):
            raise distributed.KilledWorker("task", SimpleNamespace(address="a worker"), 1)
        return deliveries_of(batch, hosts)

    changes = {"cluster.address": scheduler.scheduler_address}
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "deliveries_of", deadly)
        [(name, cause)] = jaxcure.run(project.config(), changes).failures
    assert (name, "kept dying" in cause) == ("pairs/2.csv", True)
    assert jaxcure.run(project.path, changes).computed == 1
    assert project.table() == twin.table()


def test_losing_the_scheduler_ends_the_run_with_its_results_kept(project, scheduler):
    changes = {"data": {"simulation": {"repeats": 600, "rows": 20}}}
    changes["cluster.address"] = scheduler.scheduler_address

    def pull_the_plug(fraction, step):
        if fraction:
            scheduler.close()

    impatient = dask.config.set({"distributed.comm.timeouts.connect": "2s"})
    with impatient, pytest.raises(InputError, match="lost the Dask scheduler"):
        jaxcure.run(project.config(), changes, progress=pull_the_plug)
    assert 0 < project.table().count(",done,") == len(project.stamps()) < 600


def test_a_worker_with_another_version_is_refused():
    with pytest.raises(InputError, match=r"install 0\.0\.1 on it"):
        cluster._describe("auto", "0.0.1")


def test_the_gpus_are_those_that_the_caller_may_see(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    monkeypatch.setattr(
        "jaxcure.runs.execution.devices.all_devices", lambda wanted: ["first", "second"]
    )
    assert cluster.visible_gpus() == ["4", "7"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads a process's first environment")
def test_local_workers_are_private_and_start_with_their_own_environment():
    before = dict(os.environ)
    with local_cluster(2, ["4", "7"]) as started:
        # What a process was started with is in place before it imports anything.
        at_start = [psutil.Process(own.pid).environ() for own in started.workers.values()]
        assert [own["CUDA_VISIBLE_DEVICES"] for own in at_start] == ["4", "7"]
        assert not any("MALLOC_TRIM_THRESHOLD_" in own for own in at_start)
        assert dict(os.environ) == before

        async def ask(address, security):
            settings = security.get_connection_args("client")
            comm = await distributed.comm.connect(
                address, timeout=5 if security is own else 0.3, **settings
            )
            await comm.close()

        nanny = started.workers[0]
        own, stranger = started.security, distributed.Security.temporary()
        stranger.tls_ca_file = own.tls_ca_file  # it trusts the cluster, but has no key of its
        for address in (started.scheduler_address, nanny.address, nanny.worker_address):
            asyncio.run(ask(address, own))
            with pytest.raises(OSError):
                asyncio.run(ask(address, stranger))
            with pytest.raises(OSError):
                asyncio.run(ask(address.replace("tls:", "tcp:"), distributed.Security()))
