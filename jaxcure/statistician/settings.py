"""The choices behind one search, checked."""

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes import IDENTITY, LINKS, NAMES, TABLE_OUTCOMES, Outcome, choose_outcome
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.numerics.sizes import EXACT_ROWS
from jaxcure.statistician.conventions import AS_WRITTEN, DEFAULT, PAPER, Conventions

if TYPE_CHECKING:
    from jaxcure.statistician.inputs.observations import Observations

_WIDE_FIELD_ROWS = 300
_NARROW_FIELD = 60
_NEAR_ONE = 0.8
"""A table's fractions that reach this are taken for shares."""


class Effort(NamedTuple):
    """A budget that counts work, so that results repeat."""

    rounds: int
    """Of moves, after the starting kernels."""
    patience: int
    """Rounds without a better model before the search stops."""
    field: int
    """Candidates in a round."""
    heats: tuple[tuple[int, int], ...]
    """(evaluations for each candidate, how many go on) in each heat."""
    final: int
    """Evaluations for each candidate that is left."""
    finalists: int
    """How many are fitted to the end where the heats had to use an approximation."""

    def suited(self, rows: int, is_thorough: bool) -> "Effort":
        """On longer data each evaluation costs more, so a wide field narrows."""
        is_long, times = rows > EXACT_ROWS, 1 + is_thorough
        narrowest = times * _NARROW_FIELD / (1 + is_long)
        share = min(1.0, max(_WIDE_FIELD_ROWS / rows, narrowest / self.field))
        return self._replace(
            rounds=math.ceil(self.rounds / 2) if is_long else self.rounds,
            patience=times * self.patience,
            field=round(self.field * share),
            heats=tuple(
                (times * n, max(min(kept, 4), round(kept * share))) for n, kept in self.heats
            ),
            final=times * self.final,
        )


EFFORTS = {
    "quick": Effort(1, 1, 24, ((3, 10), (5, 4)), 10, 2),
    "normal": Effort(10, 2, 110, ((1, 50), (1, 24), (2, 10), (6, 4)), 12, 2),
    "deep": Effort(14, 2, 330, ((2, 80), (3, 24), (8, 6)), 20, 3),
}


LanguageName = Literal[
    "default",
    "paper",
    "smoothing",
    "linear",
    "multiple-kernel",
    "trend-cyclical-irregular",
    "fourier",
    "sparse-spectrum",
    "spectral-mixture",
    "changepoints",
    "heteroscedastic",
]
Shape = Literal["increasing", "decreasing"]
OutcomeName: Any = Literal[("auto", *NAMES)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`explain` documents each of these."""

    effort: Literal["quick", "normal", "deep"] = "normal"
    seed: int = 0
    preset: Literal["default", "paper"] = "default"
    variant: Literal["interpretability", "accuracy"] = "interpretability"
    language: LanguageName | None = None
    transform: Literal["auto", "identity", "log"] = "auto"
    nonnegative: bool | None = None
    outliers: bool | None = None
    search: bool = True
    time_limit: float | None = None
    outcome: OutcomeName = "auto"
    bounds: tuple[float | None, float | None] | None = None
    holidays: str | dict[str, tuple[str, ...]] | None = None
    cycles: tuple[float | str, ...] = ()
    forecast_drivers: bool = False
    shape: Shape | dict[str, Shape] | None = None
    keep: tuple[str, ...] = ()

    @property
    def conventions(self) -> Conventions:
        return PAPER if self.preset == "paper" else DEFAULT if self.search else AS_WRITTEN

    @property
    def finds_outliers(self) -> bool:
        return self.conventions.finds_outliers if self.outliers is None else self.outliers

    @property
    def support(self) -> tuple[float, float] | None:
        if self.bounds is None:
            return None
        lower, upper = self.bounds
        return -math.inf if lower is None else lower, math.inf if upper is None else upper

    def outcome_of(self, data: "Observations") -> Outcome:
        """Also refuses values that the settings rule out."""
        link, lowest = LINKS.get(self.transform, IDENTITY), data.y.min()
        if not link.admits(lowest):
            raise InputError(
                f"the {link.name} transform needs positive values, "
                f"but {data.y_name!r} has {lowest:g}"
            )
        if self.nonnegative and lowest < 0:
            raise InputError(f"{data.y_name!r} is declared non-negative, but has {lowest:g}")
        if data.is_table:
            return self._outcome_of_table(data)
        if self.nonnegative is False and not self.bounds:
            return Amount()
        is_inferred = self.conventions.infers_outcome
        if self.bounds or self.outcome != "auto" or (is_inferred and data.is_series):
            if not data.is_series and self.outcome == "cumulative":
                raise InputError("only a series can be cumulative")
            return choose_outcome(data.y, data.y_name, self.outcome, self.support)
        return Amount(0.0) if self.nonnegative or (is_inferred and lowest >= 0) else Amount()

    def _outcome_of_table(self, data: "Observations") -> Outcome:
        y, name = data.y, self.outcome
        is_number = (
            self.bounds
            or self.transform != "auto"
            or self.nonnegative is not None
            or data.noise.any()
        )
        if data.labels and (name == "class" or not isinstance(data.labels[0], bool)):
            if is_number or name not in ("auto", "class"):
                raise InputError(
                    f"{data.y_name!r} holds labels, so no setting for numbers applies to it"
                )
            name = "class"
        elif name == "auto" and self.nonnegative is False and not self.bounds:
            return Amount()
        elif name == "auto" and (self.transform != "auto" or data.noise.any()) and not self.bounds:
            name = "amount"
        elif (
            name == "auto"
            and not self.bounds
            and y.min() >= 0
            and _NEAR_ONE < y.max() <= 1
            and (y % 1).any()
        ):
            name = "share"
        kinds = TABLE_OUTCOMES[bool(is_number) and name == "auto" :]
        found = choose_outcome(y, data.y_name, name, self.support, kinds)
        if self.shape and getattr(found, "count", 2) > 2:
            raise InputError(f"a shape needs an order, which the classes of {data.y_name!r} lack")
        return found

    def signs(self, data: "Observations") -> dict[int, int]:
        """1 for each input whose effect is increasing, and −1 if decreasing."""
        ordered = [axis.name for axis in data.axes if not hasattr(axis, "levels")]
        shapes = (
            dict.fromkeys(ordered, self.shape) if isinstance(self.shape, str) else self.shape or {}
        )
        signs = {
            data.column_of(name): 1 if own == "increasing" else -1 for name, own in shapes.items()
        }
        if wrong := [name for name in shapes if name not in ordered]:
            raise InputError(f"a shape needs an order, which the categories of {wrong[0]!r} lack")
        return signs

    def kept_columns(self, data: "Observations") -> list[int]:
        return [data.column_of(name) for name in self.keep]

    @property
    def leaves_form_open(self) -> bool:
        """Whether they leave the form of the model to jaxcure."""
        return self.language in (None, "default") and self.conventions.averages

    def check(self, data: "Observations") -> None:
        """Refuse data that the settings do not suit."""
        if self != Settings() or data.labels:
            self.outcome_of(data), self.periods(data), self.signs(data), self.kept_columns(data)

    def periods(self, data: "Observations") -> tuple[float, ...]:
        """The declared cycles in the units of x. Also refuses holidays without dates."""
        from jaxcure.statistician.inputs.axes import Dates
        from jaxcure.statistician.inputs.future import period_of

        if (self.holidays or self.cycles) and not data.is_series:
            raise InputError("holidays and cycles are for a series, with one row for each time")
        if self.holidays and not isinstance(data.time_axis, Dates):
            raise InputError(f"holidays need dates, but {data.time_axis.name!r} is numbers")
        return tuple(period_of(data, cycle) for cycle in self.cycles)


def check_settings(**choices: Any) -> Settings:
    """Settings from keywords, of which None means the default."""
    given = {name: _plain(value) for name, value in choices.items() if value is not None}
    if "holidays" in given:
        from jaxcure.data.calendars.holidays import check_calendar

        given["holidays"] = check_calendar(choices["holidays"])
    for name in ("cycles", "keep"):
        if not isinstance(given.get(name, ()), tuple):
            given[name] = (given[name],)
    shape = given.get("shape", {})
    for each in shape.values() if isinstance(shape, dict) else [shape]:
        if each not in get_args(Shape):
            raise InputError(f"a shape is increasing or decreasing, not {each!r}")
    if isinstance(ends := given.get("bounds"), tuple):  # JSON has no infinity
        given["bounds"] = tuple(None if end in (-math.inf, math.inf) else end for end in ends)
    for name, kind in (Settings.__annotations__ | {"language": LanguageName}).items():
        if get_origin(kind) is Literal and name in given and given[name] not in get_args(kind):
            allowed = ", ".join(get_args(kind))
            raise InputError(f"{name} must be one of {allowed}, not {given[name]!r}")
    try:
        settings = msgspec.convert(given, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"bad setting: {error}") from error
    if settings.seed < 0:
        raise InputError(f"seed cannot be negative, but is {settings.seed}")
    if settings.time_limit is not None and not settings.time_limit > 0:
        raise InputError(
            f"time_limit must be a positive number of seconds, not {settings.time_limit}"
        )
    if (support := settings.support) and not support[0] < support[1]:
        raise InputError(f"bounds must be a lower and then an upper one, not {settings.bounds}")
    return settings


def _plain(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value
