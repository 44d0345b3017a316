"""Whether rows are a series, or a table whose inputs are all alike."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from jaxcure.data.calendars.names import names_time
from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import Numbers
from jaxcure.statistician.inputs.observations import Observations, is_clock

if TYPE_CHECKING:
    from jaxcure.statistician.settings import Settings

MAX_SEARCHED_INPUTS = 50
_NAMELESS = re.compile(r"x\d?|index|row( number)?|column \d+|\d+")
_SPANS = r"(?:year|quarter|month|week|day|hour|minute|second)s?"
_SIGNAL_ROWS = 150
"""So many evenly spaced values are a signal, such as a spectrum, whatever their name."""


def framed(
    data: Observations, settings: "Settings", is_free: bool, has_horizon: bool = False
) -> Observations:
    """`is_free` says that the user has left the form of the model to jaxcure."""
    has_words = bool(data.labels) and not isinstance(data.labels[0], bool)
    needs_table = bool(has_words or settings.outcome == "class" or settings.shape)
    if needs_table and not is_free:
        raise InputError(
            "classes and shapes need the default model, without a kernel, language or preset"
        )
    is_in_time = (
        has_horizon or settings.cycles or settings.holidays or settings.outcome == "cumulative"
    )
    if is_free and (
        needs_table or not data.is_series or not (is_in_time or _is_series(data, settings))
    ):
        data = replace(data, is_table=True, has_drivers=False)
    elif data.labels:  # flags count as 0 and 1
        data = replace(data, labels=())
    if not data.is_table and len(data.axes) > MAX_SEARCHED_INPUTS:
        raise InputError(
            f"there are {len(data.axes)} inputs; for a series or a kernel search, the limit is "
            f"{MAX_SEARCHED_INPUTS}"
        )
    settings.check(data)
    return data


def _is_series(data: Observations, settings: "Settings") -> bool:
    if data.has_drivers:
        return settings.outcome != "auto" or set(np.unique(data.y)) != {0, 1}
    axis, x = data.axes[0], data.x[:, 0]
    if not isinstance(axis, Numbers) or names_time(axis.name) or names_time(axis.unit, _SPANS):
        return True
    if is_clock(x, len(x)) and (len(x) >= _SIGNAL_ROWS or data.resolution() == 1):
        return True
    is_replicated = len(np.unique(x)) <= len(x) / 2
    return (
        bool(_NAMELESS.fullmatch(axis.name)) and not is_replicated and len(np.unique(data.y)) != 2
    )
