"""Under --by, a group that is refused does not stop the others."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from typer import Exit

from jaxcure.cli.console import complain
from jaxcure.errors import InputError

Group = str | None
"""A label under --by, or else None."""
Given = TypeVar("Given")
Made = TypeVar("Made")


class Refusals:
    """Names each group that is left out, and ends the command with status 1 if any was."""

    def __init__(self) -> None:
        self._count = 0

    def attempt(
        self, work: Callable[[Group, Given], Made], groups: Mapping[Group, Given]
    ) -> dict[Group, Made]:
        """`work` for each group that it accepts. If it accepts none, the first refusal stands."""
        done, causes = {}, []
        for group, given in groups.items():
            try:
                done[group] = work(group, given)
            except InputError as error:
                causes.append(labelled(group, error))
        if not done:
            raise InputError(causes[0])
        for cause in causes:
            complain(f"left out {cause}")
        self._count += len(causes)
        return done

    def set_status(self) -> None:
        if self._count:
            raise Exit(1)


def labelled(group: Group, text: object) -> str:
    return f"{' '.join(group.splitlines())}: {text}" if group else str(text)
