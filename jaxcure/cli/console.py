"""What commands print. Results go to stdout; notes and progress go to stderr."""

import json
import math
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from jaxcure.progress import Progress

QUIET_SECONDS = 2.0  # work that ends sooner shows no progress
LOG_SECONDS = 15.0  # between lines when stderr is not a terminal

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal obeys none of them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str) -> None:
    """Print a result."""
    print(plain(text))


def note(*notes: str) -> None:
    """Print each note on a line of stderr."""
    for text in notes:
        print(f"note: {plain(text)}", file=sys.stderr)


def print_json(result: Any) -> None:
    """Print strict JSON: NaN and infinities become null, dates ISO text, arrays lists."""
    print(json.dumps(_jsonable(result), indent=2, allow_nan=False))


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
            print(f"{_label(title, step)}: {fraction:.0%}{left}", file=sys.stderr, flush=True)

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


def _jsonable(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat() if value == value else None  # NaT differs from itself
    if getattr(getattr(value, "dtype", None), "kind", "") == "M" and hasattr(value, "flat"):
        value = value.astype("datetime64[us]")  # nanoseconds would come out as integers
    if hasattr(value, "tolist"):
        return _jsonable(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
