"""Showing progress on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from jaxcure.cli.console import emit
from jaxcure.data.printable import plain
from jaxcure.progress import Progress

QUIET_SECONDS = 2.0  # work that ends sooner shows no progress
LOG_SECONDS = 15.0  # between lines when stderr is not a terminal


@contextmanager
def show_progress(title: str = "") -> Iterator[Progress]:
    """A bar with the time remaining on a terminal; otherwise a plain line now and then."""
    with (_bar if sys.stderr.isatty() else _log)(title) as report:
        yield report


@contextmanager
def _log(title: str) -> Iterator[Progress]:
    start = last = time.monotonic()

    def report(fraction: float, step: str) -> None:
        nonlocal last
        now = time.monotonic()
        if now - last >= LOG_SECONDS and fraction < 1:
            last = now
            left = f", about {(now - start) * (1 / fraction - 1):.0f} s left" if fraction else ""
            emit(f"{_label(title, step)}: {fraction:.0%}{left}", sys.stderr)

    yield report


@contextmanager
def _bar(title: str) -> Iterator[Progress]:
    from threading import Timer

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
    )
    task = bar.add_task(plain(title), total=1)
    # A timer, not the first report, shows the bar: compiling reports nothing for seconds.
    opening = Timer(QUIET_SECONDS, bar.start)
    opening.start()
    try:
        yield lambda done, step: bar.update(task, completed=done, description=_label(title, step))
    finally:
        opening.cancel()
        opening.join()
        if bar.live.is_started:
            bar.stop()


def _label(title: str, step: str) -> str:
    return plain(": ".join(filter(None, (title, step))))
