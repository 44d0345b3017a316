"""The report of a series, of a forecast, or of a model with several inputs."""

from typing import Any

import msgspec
import numpy as np

from jaxcure.progress import Progress
from jaxcure.report.figures.grids import close_up_start
from jaxcure.report.outlook import predictions, quick_backtest
from jaxcure.report.pictures import Album
from jaxcure.report.table_page import MOST_DRAWN_INPUTS, MOST_MAPS, table_parts
from jaxcure.report.templating import render
from jaxcure.statistician.criticism import Check, Criticism, cross_validation, replicates
from jaxcure.statistician.describe.decomposition import decomposition_of
from jaxcure.statistician.describe.unclear import effect_rows
from jaxcure.statistician.describe.voice import cycle_name
from jaxcure.statistician.inputs.axes import Dates, listed
from jaxcure.statistician.model import Model
from jaxcure.statistician.searched import SearchedModel
from jaxcure.statistician.settings import Settings

_LONGEST_NAME = 70
# These bound the size of the file.
_MOST_DRAWN_COMPONENTS = 8


def model_page(
    model: Model,
    horizon: int | str | None,
    future: Any,
    level: float,
    source: str | None,
    progress: Progress,
) -> str:
    if horizon is not None:
        future = model.future(horizon)
    forecast = None if future is None else predictions(model, future, level)
    is_series, name = model.data.is_series, model.data.y_name
    is_forecast = (
        is_series
        and forecast is not None
        and (model.data.read(future)[0].times > model.data.times[-1]).all()
    )
    tested, obstacle = None, ""
    if forecast and is_forecast:
        tested, obstacle = quick_backtest(model, horizon or forecast.count, level, progress)
    whole, model = model, model.baseline if isinstance(model, SearchedModel) else model
    criticism, first = whole.criticise(), model.data.axes[0]
    return render(
        "series.html" if is_series else "table.html",
        model=model,
        whole=whole,
        effect_rows=effect_rows,
        criticism=criticism,
        forecast=forecast,
        ahead=future if is_forecast else None,
        tested=tested,
        obstacle=obstacle,
        level=level,
        source=source,
        y=name[:_LONGEST_NAME] + "…" * (len(name) > _LONGEST_NAME),
        inputs=listed([axis.name for axis in model.data.axes]),
        is_time=isinstance(first, Dates) or getattr(first, "unit", None) == "years",
        worst_inputs=_worst_inputs(criticism, list(range(len(model.data.axes)))),
        failed_comparisons=_failed_comparisons(criticism),
        component_rows=replicates.MOST_ROWS,
        settings=_given(whole.settings),
        album=Album(),
        drivers=_drawn_drivers(whole),
        **(
            _series(model)
            if isinstance(model, SearchedModel) and is_series
            else table_parts(model, level)
        ),
    )


def _given(settings: Settings) -> dict[str, Any]:
    """Without the lists of a user's own holidays."""
    values = msgspec.structs.asdict(settings)
    if isinstance(settings.holidays, dict):
        values["holidays"] = ", ".join(settings.holidays)
    return {name: value for name, value in values.items() if value != ()}


def _series(model: SearchedModel) -> dict[str, Any]:
    data, parts = model.data, decomposition_of(model)
    drawn = parts.patterns[:_MOST_DRAWN_COMPONENTS]
    return {
        "parts": parts,
        "ends": [data.axes[0].point(end, data.resolution()) for end in data.x[[0, -1], 0]],
        "steps": cross_validation.steps(parts),
        "drawn": drawn,
        "titles": {number: _title(model, number) for number in parts.patterns},
        "close_ups": [number for number in drawn if close_up_start(model, number) > -np.inf],
    }


def _drawn_drivers(model: Model) -> list[int]:
    columns = {model.data.axes[column].name: column for column in model.data.driver_columns}
    return [columns[each.name] for each in model.known_effects if each.name in columns][
        :MOST_DRAWN_INPUTS
    ]


def _title(model: Model, number: int) -> str:
    component = model.components[number]
    title = (
        "Change" if component.changes and component.kind == "level" else component.kind.capitalize()
    )
    if component.period:
        title = cycle_name(model.data.axes[0], component.period).removeprefix("a ").capitalize()
    return f"{number + 1}. {title}"


def _worst_inputs(criticism: Criticism, columns: list[int]) -> list[int]:
    """The inputs to plot the errors against: all, or those that the checks doubt most."""

    def doubt(column: int) -> float:
        return min((c.p_value for c in criticism.checks if c.column == column), default=1.0)

    return sorted(sorted(columns, key=doubt)[:MOST_DRAWN_INPUTS])


def _failed_comparisons(criticism: Criticism) -> list[tuple[Check, replicates.Comparison]]:
    checks = [check for check in criticism.checks if check.component is not None]
    both = zip(checks, criticism.comparisons, strict=True)
    return [(check, comparison) for check, comparison in both if not check.passed][:MOST_MAPS]
