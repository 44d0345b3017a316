"""What a forecast is asked for, checked against the data before the search."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxcure.cli.console import note
from jaxcure.cli.groups import Group

if TYPE_CHECKING:
    from pandas import DataFrame

    from jaxcure.statistician.inputs.observations import Observations
    from jaxcure.statistician.predict.request import Job, Preparer


@dataclass
class Ahead:
    """A horizon, a file of future inputs, or neither."""

    horizon: str | None = None
    future: Path | None = None
    table: "DataFrame | None" = None
    rows: dict[Group, "DataFrame"] = field(default_factory=dict)
    """Each group's rows of `future`, once it is read."""
    jobs: dict[Group, "Job"] = field(default_factory=dict)
    """Of each group that has passed the check."""

    def read_file(self, past: "DataFrame", reading: dict[str, Any]) -> "DataFrame | None":
        """`future`, as a continuation of `past`."""
        from jaxcure.data import read_table

        if self.future is not None:
            self.table = read_table(self.future, like=past, **reading)
            note(*(f"{self.future}: {text}" for text in self.table.attrs["notes"]))
        return self.table

    def share(
        self, keys: Sequence[str] = (), groups: Collection[Group] = (None,)
    ) -> Collection[Group]:
        """Give each group its rows of `future`. Return the groups that are asked about."""
        from jaxcure.data.choosing.groups import share_out

        if self.table is None:
            return groups
        self.rows = share_out(self.table, keys, groups)
        if unasked := len(groups) - len(self.rows):
            note(f"{self.future} has no rows for {unasked:,} of the {len(groups):,} series")
        return self.rows.keys()

    def check(self, group: Group, data: "Observations", preparer: "Preparer") -> None:
        from jaxcure.data.choosing.names import refuse_faults

        if (rows := self.rows.get(group)) is not None:
            refuse_faults(rows, [axis.name for axis in data.axes])
        if self.horizon is not None or rows is not None:
            self.jobs[group] = preparer.job(data, self.horizon, rows)
