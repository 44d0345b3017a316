"""Where results go: files that are checked before the work, and one result for each group."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxcure.cli.console import note, print_json
from jaxcure.errors import InputError
from jaxcure.files import check_writable

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model

Models = dict[str | None, "Model"]
"""By group. Without --by the one key is None."""


def check_outputs(outputs: list[Path | None], source: Path) -> None:
    taken = [source.resolve()]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"cannot write {path}: this command also reads or writes that file")
        taken.append(path.resolve())
        check_writable(path)


def write_each(models: Models, path: Path | None, write: Callable[["Model", Path], object]) -> None:
    """Write one file or, under --by, a numbered file for each group."""
    for number, (group, model) in enumerate(models.items() if path else (), 1):
        assert path is not None
        slug = re.sub(r"\W+", "-", group or "").strip("-")[:40]
        target = path if group is None else path.with_stem(f"{path.stem}-{number}-{slug}")
        write(model, target)
        note(f"wrote {target}")


def print_each_as_json(results: dict[str | None, dict[str, Any]]) -> None:
    groups = [{"group": group, **result} for group, result in results.items()]
    print_json(results.get(None) or {"series": groups})


def labelled(group: str | None, text: object) -> str:
    return f"{group}: {text}" if group else str(text)
