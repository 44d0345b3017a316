"""What every benchmark needs: the data folder, a cache that lets a run resume, and a clock."""

import argparse
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

OUT = Path(__file__).parent / "out"


def argument_parser(description: str | None, needs_data: bool = True) -> argparse.ArgumentParser:
    """A parser with `--fresh` and, if needed, `--data`, which defaults to `JAXCURE_DATA`."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fresh", action="store_true", help="discard cached results first")
    if needs_data:
        folder = os.environ.get("JAXCURE_DATA")
        parser.add_argument(
            "--data", type=Path, default=folder, required=not folder, help="benchmark data folder"
        )
    return parser


class ResultCache:
    """JSON values by key, appended to `benchmarks/out/NAME.jsonl` as they are computed."""

    def __init__(self, name: str, fresh: bool = False) -> None:
        OUT.mkdir(exist_ok=True)
        self._path = OUT / f"{name}.jsonl"
        text = "" if fresh or not self._path.exists() else self._path.read_text()
        whole_lines = text[: text.rfind("\n") + 1]  # an interrupted run may leave half a line
        if fresh or whole_lines != text:
            self._path.write_text(whole_lines)
        self._values = dict(map(json.loads, whole_lines.splitlines()))

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        line = json.dumps([key, value])
        with self._path.open("a") as file:
            file.write(line + "\n")
        self._values[key] = json.loads(line)[1]

    def fetch(self, key: str, compute: Callable[[], Any]) -> Any:
        """The stored value, computed now if there is none."""
        if key not in self:
            self[key] = compute()
        return self[key]


def seconds(work: Callable[[], object], repeats: int = 1, warm_up: bool = False) -> float:
    """The shortest wall-clock time of `work`, which must wait for its own result."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    """Print a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
