"""What a reader should know of a table's model, besides its components."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from jaxcure.statistician.describe.summary import row_notes
from jaxcure.statistician.describe.unclear import unclear_notes
from jaxcure.statistician.inputs.axes import listed
from jaxcure.statistician.tables.responses import Amounts
from jaxcure.statistician.tables.variables import copies_of_y

if TYPE_CHECKING:
    from jaxcure.statistician.tables.model import TableModel

_MOST_REDUNDANT = 5
_WORTH_SAYING = 0.15
"""Of the squared error."""


def table_notes(model: "TableModel") -> Iterator[str]:
    data, response = model.data, model.response
    names = [axis.name for axis in data.axes]
    if copies := [names[c] for c in copies_of_y(data) if model.averages.variables_of([c])]:
        yield (
            f"{listed(copies)} {'look' if len(copies) > 1 else 'looks'} like a copy of "
            f"{data.y_name}. If it is not known beforehand, leave it out: it makes predictions "
            "look better than they are."
        )
    idle = [column for column in range(len(names)) if not model.averages.variables_of([column])]
    for is_constant, reason in (
        (False, "an ID that names each row"),
        (True, "the same in every row"),
    ):
        if found := [names[c] for c in idle if (np.ptp(data.x[:, c]) == 0) == is_constant]:
            yield f"Left out as {reason}: {listed(found)}."
    for column, sources in list(model.redundant.items())[:_MOST_REDUNDANT]:
        yield (
            f"{names[column]} can be worked out from {listed([names[each] for each in sources])}, "
            "so it has no effect of its own to tell: it counts under "
            f"{'those' if len(sources) > 1 else 'that'}."
        )
    used = {names[column] for each in model.components for column in each.inputs}
    used |= {names[column] for column in list(model.redundant)[:_MOST_REDUNDANT]}
    yield from unclear_notes(model, used)
    if (gain := _gain_from_products(model)) > _WORTH_SAYING:
        yield (
            "Several inputs also act together in ways that no pair shows. Predictions use that, "
            f"and it cuts their squared error by {gain:.0%}."
        )
    has_tails = isinstance(response, Amounts) and response.is_robust
    if model.outcome != "amount" or not model.family.has_outliers or has_tails:
        tails = ", with heavy tails, so that extreme rows count for less" * has_tails
        yield f"Predictions treat {data.y_name} as {model.family}{tails}."
    if model.is_logarithmic:
        yield "The effects multiply each other, rather than add up."
    yield from row_notes(model)


def _gain_from_products(model: "TableModel") -> float:
    rows, locations = model.fitted_rows[: len(model.view.data)], model.response.locations
    full, plain = (
        np.mean(
            (
                model.view.target
                - model.response.expected([each.left_out(rows).mean for each in some])
            )
            ** 2
        )
        for some in (locations, [each.with_fit(each.fits[0]) for each in locations])
    )
    is_exact = plain <= 0.03 * model.view.target.var(axis=1).mean()
    return 0.0 if is_exact else float(1 - full / plain)
