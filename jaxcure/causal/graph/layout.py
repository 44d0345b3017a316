"""How a table's rows hang together: as independent draws, in clusters, or as series."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jaxcure.causal.pair import FEWEST_ROWS, MOST_ROWS
from jaxcure.causal.relation import in_turn
from jaxcure.causal.study import Column, Rows
from jaxcure.data.calendars.names import names_time
from jaxcure.errors import InputError
from jaxcure.stats.bases import Variable, curves, normal_scores, span, tamed, without
from jaxcure.stats.clusters import design_effects, numbered, repeated_runs
from jaxcure.stats.lags import Timeline, best_lags
from jaxcure.stats.row_order import (
    chance_of_plan,
    is_grouped,
    is_laid_out,
    persists,
    repeats_exactly,
    starts_afresh,
)

_FEWEST_IN_SERIES = 40
_LEAST_MEMORY = 0.25
_LEAD_LEVEL = 1e-4
_LEAST_LEAD = 0.15  # as a correlation, beyond that within a row


@dataclass(frozen=True, eq=False)
class Layout:
    """At most `MOST_ROWS` rows of the columns that take part."""

    columns: list[Column]
    cluster: Column | None = None
    timeline: Timeline | None = None

    @cached_property
    def clusters(self) -> np.ndarray | None:
        return None if self.cluster is None else numbered(self.cluster.values)

    @cached_property
    def rows(self) -> np.ndarray:
        """Those that are predicted: in a series, the ones that have a past."""
        return self.timeline.rows if self.timeline else np.arange(len(self.columns[0].values))

    @cached_property
    def planned(self) -> np.ndarray:
        """For each column, whether its values were laid down beforehand, as doses or years are."""
        return np.array([not self.timeline and _is_planned(own) for own in self.columns])

    @cached_property
    def design_effects(self) -> np.ndarray:
        """For each two columns, how many rows are worth one independent row."""
        if self.clusters is None and not self.timeline:
            return np.ones((len(self.columns),) * 2)
        lines = np.array([_line(own) for own in self.columns])
        if self.clusters is None:  # even given its past, a random walk fits another by chance
            wander = (1 - np.mean(np.diff(lines) ** 2, axis=1) / 2).clip(0) ** 8
            return 1 + np.outer(wander, wander)
        return design_effects(lines, lines, self.clusters)

    @cached_property
    def surprises(self) -> np.ndarray:
        """In a series, what each column's own past and the calendar leave. Zero in gaps."""
        assert self.timeline is not None
        return _surprises(self.timeline, np.array([_line(own) for own in self.columns]))

    @cached_property
    def leads(self) -> tuple[np.ndarray, np.ndarray]:
        """[i, j] is the lag at which column i says most about column j, and its p-value."""
        assert self.timeline is not None
        return best_lags(self.timeline, self.surprises)


def layout_of(
    columns: list[Column],
    cluster: Column | None,
    rows: Rows,
    seed: int,
    has_named_rows: bool = False,
) -> Layout:
    """A series keeps its last rows and loses its clock. Other tables are thinned at random."""
    if cluster is None and rows == "auto":
        cluster = _runs(columns)
    kept, segments = np.arange(len(columns[0].values)), None
    if cluster is not None:
        kept, segments = in_turn(cluster)
    recent = _varying(columns, kept[-MOST_ROWS:])
    is_open = rows == "auto" and cluster is None
    is_open &= not has_named_rows or any(map(_is_clock, recent))
    if rows == "series" or (is_open and _form_series(recent)):
        segments = None if segments is None else numbered(segments[-MOST_ROWS:])
        if segments is None and (label := _panel_label(recent)):
            recent, segments = [own for own in recent if own is not label], numbered(label.values)
        recent = _enough([own for own in recent if not _is_clock(own)])
        timeline = Timeline(list(map(_line, recent)), segments)
        if len(timeline.rows) < _FEWEST_IN_SERIES / 2:
            raise InputError(f"{len(timeline.rows)} rows have a past, too few for a series")
        return Layout(recent, None, timeline)
    kept = np.sort(np.random.default_rng(seed).permutation(kept)[:MOST_ROWS])
    return Layout(_enough(_varying(columns, kept)), cluster and cluster.at(kept))


def _varying(columns: Sequence[Column], rows: np.ndarray) -> list[Column]:
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"there are {len(rows)} rows; at least {FEWEST_ROWS} are needed")
    kept = (own.at(rows) for own in columns)
    return [own for own in kept if len(np.unique(own.values[own.known])) > 1]


def _enough(columns: list[Column]) -> list[Column]:
    if len(columns) < 2:
        raise InputError("fewer than two columns are left, without constants and a series' clock")
    return columns


def _runs(columns: Sequence[Column]) -> Column | None:
    """The runs in which two or more columns of many values repeat, as a family's traits do."""
    found = [
        runs
        for own in columns
        if own.known.all()
        and len(np.unique(own.values)) >= 20
        and (runs := repeated_runs(own.variable())) is not None
    ]
    return Column("repeated values", 1.0 * max(found, key=np.max)) if len(found) > 1 else None


def _form_series(columns: Sequence[Column]) -> bool:
    """Whether, beyond what sorting and design explain, many columns drift or one leads another.

    Tables that are stored by region or by family drift too, so without a clock it takes more.
    """
    count = len(columns[0].values) if columns else 0
    if count < _FEWEST_IN_SERIES:
        return False
    keys = [own for own in columns if own.known.all() and _is_key(own.variable())]
    free = [own for own in columns if not (own.is_nominal or any(own is key for key in keys))]
    has_clock = any(map(_is_clock, columns))
    in_groups = any(own.labels or len(np.unique(own.values)) > 2 for own in keys) and not has_clock
    if len(free) < 2 or in_groups:
        return False
    lines = np.array([_line(own) for own in free])
    if keys:
        stiff = [curves(key.variable(), 2 + min(count // 30, 6)) for key in keys[:8]]
        lines = without(lines, span(np.vstack(stiff)))
    drifts = [persists(own) and own[1:] @ own[:-1] > _LEAST_MEMORY * (own @ own) for own in lines]
    if sum(drifts) >= max(2, len(free) * (0.4 if has_clock else 0.75)):
        return True
    timeline = Timeline(list(lines))
    surprises = _surprises(timeline, lines)
    lags, p_values = best_lags(timeline, surprises)
    first, second = np.unravel_index(p_values.argmin(), p_values.shape)
    lagged = surprises[first, : -lags[first, second]] @ surprises[second, lags[first, second] :]
    is_plain = abs(lagged) > abs(surprises[first] @ surprises[second]) + _LEAST_LEAD * count
    return bool(is_plain and p_values.min() * len(free) ** 2 < _LEAD_LEVEL)


def _panel_label(columns: Sequence[Column]) -> Column | None:
    """The category, stored in turn, with each label of which a clock starts afresh."""
    restarts = [np.diff(own.values) < 0 for own in columns if _is_clock(own)]
    for own in columns:
        changes = np.diff(own.values) != 0
        if (
            own.labels
            and is_grouped(own.variable())
            and any((changes == at).all() for at in restarts)
        ):
            return own
    return None


def _surprises(timeline: Timeline, lines: np.ndarray) -> np.ndarray:
    left = [timeline.surprises(own, timeline.explanation(own)) * (own != 0) for own in lines]
    return np.array([normal_scores(own) * (own != 0) for own in left], np.float32)


def _line(column: Column) -> np.ndarray:
    """Standardised, with zero for a gap. A category is its commonest label."""
    values, known = np.zeros(len(column.values)), column.known
    if known.any():
        variable = column.at(known).variable()
        values[known] = curves(variable, 1)[0] if variable.is_nominal else tamed(variable.values)
        values[known & (values == 0)] = 1e-6
    return values


def _is_key(variable: Variable) -> bool:
    """Whether the rows are sorted or laid out by it. A running total is sorted, but is no key."""
    noise = Variable(np.resize([0.0, 1.0], len(variable.values)))
    return is_grouped(variable) or is_laid_out(variable, noise)


def _is_planned(column: Column) -> bool:
    """Equal groups count only if stored as blocks: a split at the median is equal too."""
    if not column.known.all():
        return False
    if repeats_exactly(column.values) or (not column.labels and starts_afresh(column.values)):
        return True
    is_chosen = column.is_dates or names_time(column.name) or chance_of_plan(column.values) > 0.3
    return is_chosen and _is_key(column.variable())


def _is_clock(column: Column) -> bool:
    steps = np.diff(column.values)
    if column.is_dates:
        return bool(np.mean(steps > 0) > 0.85)
    return bool(np.median(steps)) and bool(np.isclose(steps, np.median(steps), 0.04).mean() > 0.85)
