"""Dask workers on this machine, which only the run that starts them can reach."""

import asyncio
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import dask
from distributed import Nanny, Scheduler, Security, SpecCluster

_LOOPBACK = "127.0.0.1"
# HTTP ports take no credentials, so they serve nothing.
_NO_PAGES: dict[str, Any] = {
    f"distributed.{role}.http.routes": [] for role in ("scheduler", "worker")
}


@contextmanager
def local_cluster(count: int, gpus: list[str]) -> Iterator[SpecCluster]:
    """Worker processes that take turns at the GPUs. Every port is on loopback.

    Other users can reach loopback too, so a client needs the cluster's own `security`.
    """
    security, turn = Security.temporary(), asyncio.Lock()
    private = {"host": _LOOPBACK, "protocol": "tls", "security": security}
    private |= {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
    workers = {}
    for number in range(count):
        env = {"CUDA_VISIBLE_DEVICES": gpus[number % len(gpus)]} if gpus else {}
        if count > len(gpus):
            env["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        options = {"nthreads": 1, "memory_limit": 0, "env": env, "silence_logs": logging.CRITICAL}
        workers[number] = {"cls": _Nanny, "options": private | options | {"turn": turn}}
    scheduler = {"cls": Scheduler, "options": private | {"port": 0, "allowed_failures": 1}}
    with dask.config.set(_NO_PAGES):
        cluster = SpecCluster(workers, scheduler, security=security, silence_logs=logging.CRITICAL)
    with cluster:
        yield cluster


class _Nanny(Nanny):
    """Starts its worker with the worker's environment, and leaves this process's as it was.

    Dask would set the GPU only after the worker has imported the caller's script, which may
    start JAX, and would leave its other variables set here.
    """

    def __init__(self, *arguments: Any, turn: asyncio.Lock, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._turn, self.pre_spawn_env = turn, {}
        # Handing memory back to the system after every array slows a search.
        self.env.pop("MALLOC_TRIM_THRESHOLD_", None)

    async def instantiate(self) -> Any:
        async with self._turn:
            with _environment(self.env):
                started = asyncio.ensure_future(super().instantiate())
                while not (started.done() or self.pid):
                    await asyncio.sleep(0.005)
        return await started


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    earlier = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - earlier.keys():
            os.environ.pop(name, None)
        os.environ.update(earlier)
