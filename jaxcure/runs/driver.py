"""`run`: from a config to a finished run folder."""

import multiprocessing
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import jaxcure
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.progress import Progress, silent
from jaxcure.runs.execution.ledger import Ledger
from jaxcure.runs.execution.signals import unwind_on_signals
from jaxcure.runs.folder.run import Run
from jaxcure.runs.folder.writer import FolderWriter, open_writer
from jaxcure.runs.planning.plan import Plan, make_plan

if TYPE_CHECKING:
    from jaxcure.runs.execution.cluster import OnDask
    from jaxcure.runs.execution.local import Local


def run(
    config: PathLike, overrides: Mapping[str, Any] | None = None, *, progress: Progress = silent
) -> Run:
    """Do, or resume, the work that a config file describes.

    `overrides` replaces single values, as in `{"settings.method": "anm"}`. An item that fails
    raises nothing: it is in `Run.failures`, and the next call tries it again.
    """
    return carry_out(make_plan(config, overrides or {}), progress, lambda text: None)


def carry_out(plan: Plan, progress: Progress, note: Callable[[str], None]) -> Run:
    """`note` hears of the device, and of anything else that the user should know."""
    check_hardware(plan)
    with unwind_on_signals(), open_writer(plan) as writer, ExitStack() as stack:
        ledger, to_do = Ledger(plan, writer, progress), writer.state.to_do
        executor = None
        if to_do:
            executor = stack.enter_context(closing(_executor(plan, ledger)))
            note(f"device: {executor.name}")
        _begin(plan, writer, executor.name if executor else None, note)
        try:
            if executor:
                executor.work_through(to_do, ledger)
        except BaseException:
            with suppress(InputError):  # a full disk must not hide why the run ended
                writer.summarise()
            raise
        writer.summarise()
    return Run(plan.output, writer.manifest, ledger.computed)


def check_hardware(plan: Plan) -> None:
    """Refuse what this machine lacks. Only a request for a GPU needs JAX."""
    cluster, device = plan.config.cluster, plan.config.device
    if cluster and not find_spec("distributed"):
        raise InputError("[cluster] needs Dask; install jaxcure with its cluster extra")
    if cluster and cluster.workers and not find_spec("cryptography"):
        raise InputError("local workers need cryptography; install jaxcure with its cluster extra")
    if cluster and cluster.workers and multiprocessing.current_process().daemon:
        raise InputError("a pool's worker may not start processes; leave out cluster.workers")
    if cluster and cluster.workers == "gpus":
        if device == "cpu":
            raise InputError('cluster.workers = "gpus" contradicts device = "cpu"')
        device = "gpu"
    if device == "gpu" and not (cluster and cluster.address):
        from jaxcure.runs.execution.devices import find_device

        find_device("gpu")


def _executor(plan: Plan, ledger: Ledger) -> "Local | OnDask":
    if plan.config.cluster:
        from jaxcure.runs.execution.cluster import OnDask

        return OnDask(plan, ledger)
    from jaxcure.runs.execution.local import Local

    return Local(plan)


def _begin(
    plan: Plan, writer: FolderWriter, device: str | None, note: Callable[[str], None]
) -> None:
    if kept := writer.begin(device):
        note(f"data or code has changed; the earlier results are in {kept}")
    if finished := len(plan.jobs) - len(writer.state.to_do):
        note(f"{finished:,} of {len(plan.jobs):,} results are already in {plan.output}")
        used = {start.versions.get("jaxcure") for start in writer.state.starts}
        if others := sorted(map(str, used - {jaxcure.__version__})):
            note(f"some come from jaxcure {', '.join(others)}; a new output computes them afresh")
