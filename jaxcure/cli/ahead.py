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


@dataclass
class Ahead:
    """A horizon, a file of future inputs, or neither."""

    horizon: str | None = None
    future: Path | None = None
    rows: dict[Group, "DataFrame"] = field(default_factory=dict)
    """Each group's rows of `future`, once it is read."""

    def read(
        self,
        past: "DataFrame",
        reading: dict[str, Any],
        keys: Sequence[str] = (),
        groups: Collection[Group] = (None,),
    ) -> Collection[Group]:
        """Read `future` as a continuation of `past`. Return the groups that are asked about."""
        from jaxcure.data import read_table
        from jaxcure.data.choosing.groups import share_out

        if self.future is None:
            return groups
        table = read_table(self.future, like=past, **reading)
        note(*(f"{self.future}: {text}" for text in table.attrs["notes"]))
        self.rows = share_out(table, keys, groups)
        if unasked := len(groups) - len(self.rows):
            note(f"{self.future} has no rows for {unasked:,} of the {len(groups):,} series")
        return self.rows.keys()

    def check(self, group: Group, data: "Observations") -> None:
        from jaxcure.data.choosing.names import refuse_faults
        from jaxcure.statistician.inputs.future import future_points

        if self.horizon is not None:
            future_points(data, self.horizon)
        elif self.future is not None:
            refuse_faults(self.rows[group], [axis.name for axis in data.axes])
            data.encode(self.rows[group])
