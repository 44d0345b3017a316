"""The choices behind one search, checked."""

import math
from typing import Any, Literal, NamedTuple, get_args, get_origin

import msgspec
import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes import Outcome
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.numerics.sizes import EXACT_ROWS
from jaxcure.statistician.conventions import AS_WRITTEN, DEFAULT, PAPER, Conventions

_WIDE_FIELD_ROWS = 300
_NARROW_FIELD = 130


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

    def for_rows(self, rows: int) -> "Effort":
        """On longer data each evaluation costs more, so a wide field narrows."""
        is_long = rows > EXACT_ROWS
        narrowest = _NARROW_FIELD / 2 if is_long else _NARROW_FIELD
        share = min(1.0, max(_WIDE_FIELD_ROWS / rows, narrowest / self.field))
        heats = tuple((steps, max(min(kept, 4), round(kept * share))) for steps, kept in self.heats)
        rounds = math.ceil(self.rounds / 2) if is_long else self.rounds
        return self._replace(rounds=rounds, field=round(self.field * share), heats=heats)


EFFORTS = {
    "quick": Effort(1, 1, 24, ((8, 10),), 30, 2),
    "normal": Effort(10, 2, 110, ((6, 30), (10, 9), (20, 4)), 30, 2),
    "deep": Effort(12, 2, 330, ((5, 70), (10, 18), (24, 6)), 40, 3),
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

    @property
    def conventions(self) -> Conventions:
        return PAPER if self.preset == "paper" else DEFAULT if self.search else AS_WRITTEN

    @property
    def finds_outliers(self) -> bool:
        return self.conventions.finds_outliers if self.outliers is None else self.outliers

    def outcome_of(self, y: np.ndarray) -> Outcome:
        has_floor = self.nonnegative
        if has_floor is None:
            has_floor = self.conventions.infers_outcome and y.min() >= 0
        return Amount(0.0) if has_floor else Amount()


def check_settings(**choices: Any) -> Settings:
    """Settings from keywords, of which None means the default."""
    given = {
        name: value.item() if hasattr(value, "item") else value
        for name, value in choices.items()
        if value is not None
    }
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
    return settings
