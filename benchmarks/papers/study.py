"""What the scripts share: their options, config runs that resume, and small images."""

import argparse
import io
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

import jaxcure
from benchmarks.common import OUT, argument_parser
from benchmarks.papers.stand_in import write_stand_in
from jaxcure.cli.progress import show_progress
from jaxcure.numerics.cache import enable_compilation_cache
from jaxcure.runs import Run

CONFIGS = Path(__file__).parents[2] / "configs"
QUICK_CURE = {"settings.sweeps": 60, "settings.draws": 4, "settings.repetitions": 2}

_STYLE = {
    "font.size": 9,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
_DOTS_PER_INCH, _COLOURS = 110, 128


@dataclass(frozen=True)
class Study:
    """One script's runs and images. `options` holds its command line."""

    options: argparse.Namespace
    folder: Path

    @property
    def quick(self) -> bool:
        return self.options.quick

    @property
    def data(self) -> Path:
        return self.folder / "data" if self.quick else self.options.data.resolve()

    def run(self, config: str, name: str, overrides: Mapping[str, Any]) -> Run:
        """Do or resume `configs/CONFIG.toml` in the run folder `name`. Every item must succeed."""
        with show_progress(name) as progress:
            changes = {"output": self.folder / name, **overrides}
            run = jaxcure.run(CONFIGS / f"{config}.toml", changes, progress=progress)
        if run.failures:
            item, cause = run.failures[0]
            raise jaxcure.InputError(f"{len(run.failures)} failed, first of all {item}: {cause}")
        return run

    def models(self, run: Run) -> list[Any]:
        return [jaxcure.load(run.folder / place) for place in run.results["model"]]

    def save(self, figure: Figure, name: str) -> None:
        """Write `NAME.png`. A palette makes it a third of the size."""
        if self.quick:
            figure.suptitle("Quick mode: a trial on generated data, not a result", color="red")
        path, image = (self.options.images or self.folder) / f"{name}.png", io.BytesIO()
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(image, format="png", dpi=_DOTS_PER_INCH)
        reduced = Image.open(image).convert("RGB").quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
        reduced.save(path, optimize=True)
        print(f"wrote {path}", flush=True)


def study_parser(description: str | None, needs_data: bool = False) -> argparse.ArgumentParser:
    parser = argument_parser(description, needs_data=False)
    if needs_data:
        default = os.environ.get("JAXCURE_DATA")
        parser.add_argument("--data", type=Path, default=default, help="see docs/data.md")
    parser.add_argument(
        "--quick", action="store_true", help="a trial with tiny budgets, always on generated data"
    )
    parser.add_argument("--out", type=Path, default=OUT / "papers", help="where runs are kept")
    parser.add_argument("--images", type=Path, help="where images go, if not beside the runs")
    return parser


def conduct(name: str, work: Callable[[Study], None], parser: argparse.ArgumentParser) -> None:
    """Read the command line, and do `work` with its runs in a folder of this `name`."""
    options = parser.parse_args()
    study = Study(options, options.out.resolve() / (f"{name}-quick" if options.quick else name))
    if "data" in options and not (options.data or options.quick):
        parser.error("give --data DIR, set JAXCURE_DATA, or try --quick")
    if options.fresh and study.folder.exists():
        shutil.rmtree(study.folder)
    if "data" in options and options.quick:
        write_stand_in(study.data)
    enable_compilation_cache()
    try:
        with matplotlib.style.context(["default", _STYLE]):
            work(study)
    except (jaxcure.InputError, FileNotFoundError) as error:
        parser.exit(2, f"error: {error}\n")
