"""Where results go: files that are checked before the work, and one result for each group."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxcure.cli.console import note, print_json
from jaxcure.cli.groups import Group
from jaxcure.errors import InputError
from jaxcure.files import check_writable, is_stream

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model

Models = dict[Group, "Model"]


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], groups: Iterable[Group] = (None,)
) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = {_identity(Path(os.path.expanduser(path))) for path in inputs if path}  # noqa: PTH111
    for output in filter(None, outputs):
        for path in _paths(output, groups).values():
            if _identity(path) in taken and not is_stream(path):
                raise InputError(
                    f"cannot write {path}: this command also reads or writes that file"
                )
            taken.add(_identity(path))
            check_writable(path)


def write_each(models: Models, path: Path | None, write: Callable[["Model", Path], object]) -> None:
    """Write one file or, under --by, a numbered file for each group."""
    for group, target in (_paths(path, models) if path else {}).items():
        write(models[group], target)
        note(f"wrote {target}")


def source_of(file: Path) -> str | None:
    """What a report says of where its data came from. A folder's name is nobody's business."""
    return None if is_stream(file) or str(file) == "-" else file.name


def write_reports(
    models: Models, path: Path | None, file: Path, write: Callable[..., object]
) -> None:
    """`write_each`, and under --by an overview at `path` itself."""
    source = source_of(file)
    write_each(models, path, partial(write, source=source))
    if path and None not in models and not is_stream(path):
        from jaxcure.report.writing import write_overview

        write_overview(
            {str(g): (models[g], own.name) for g, own in _paths(path, models).items()}, path, source
        )
        note(f"wrote {path}")


def print_each_as_json(results: dict[Group, dict[str, Any]]) -> None:
    groups = [{"group": group, **result} for group, result in results.items()]
    print_json(results.get(None) or {"series": groups})


def _paths(path: Path, groups: Iterable[Group]) -> dict[Group, Path]:
    def numbered(number: int, group: str) -> Path:
        slug = re.sub(r"\W+", "-", group).strip("-")[:40]
        return path.with_stem(f"{path.stem}-{number}-{slug}")

    return {
        group: path if group is None or is_stream(path) else numbered(number, group)
        for number, group in enumerate(groups, 1)
    }


def _identity(path: Path) -> object:
    """The same for every name of a file: links, other letter case, or standard input."""
    try:
        status = os.fstat(0) if str(path) == "-" else path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
