"""Which steps and bends a series has, how sure each is, and when it came."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

from jaxcure.gp import OnHost
from jaxcure.kernels import Sum
from jaxcure.statistician.changes.backgrounds import backgrounds
from jaxcure.statistician.changes.scan import Scan
from jaxcure.statistician.describe.terms import additive_terms
from jaxcure.statistician.member import Member

SURE = 0.6
POSSIBLE = 0.3
_FEWEST_ROWS, _MOST_BINS = 15, 400
_MOST_CHANGES = 10
_ODDS = {"step": 0.25, "bend": 0.08}
"""That there is one more, anywhere."""
_ROOM = {"step": 3, "bend": 6}
"""The fewest rows between one and an end, or another change."""
_NEAR_ROWS = 10
_PATIENCE = 2
"""A step up may gain nothing until the step down is there too."""


class Change(NamedTuple):
    kind: Literal["step", "bend"]
    place: float
    """Between two rows, as are the ends of its 95% interval."""
    earliest: float
    latest: float
    size: float
    """Of a step in z, or of a bend in z for each unit of x."""
    probability: float


def is_at(change: Change, edge: float, span: float) -> bool:
    return change.earliest - 0.02 * span <= edge <= change.latest + 0.02 * span


def read_changes(member: Member) -> tuple[Change, ...]:
    """In order of time. The member supplies only its cycles, and the way that its noise varies."""
    x, z, noise, edges = _binned(member)
    if len(x) < _FEWEST_ROWS or z.std() < 1e-9 * (member.z.std() or np.inf):
        return ()
    reading = _Reading(x, z, noise, edges)
    return tuple(sorted(reading.changes(), key=lambda change: change.place))


def _binned(member: Member) -> tuple[np.ndarray, ...]:
    """x, z without cycles, and the noise's relative variance, by bin. Then the edges between."""
    x, terms = member.data.x, additive_terms(member.kernel)
    cycles, noises = ([t.kernel for t in terms if t.kind == kind] for kind in ("cycle", "noise"))
    z = member.z - member.posterior.overall_mean(x, Sum.of(cycles)) if cycles else member.z
    noise = member.noise**2 + (OnHost(Sum.of(noises)).diagonal(x) if noises else 0)
    noise = (
        np.maximum(noise, 0.05 * np.median(noise)) / np.median(noise)
        if np.median(noise)
        else 1 + 0 * z
    )
    times, position = np.unique(x[:, 0], return_inverse=True)
    size = math.ceil(len(times) / _MOST_BINS)
    counts = np.bincount(bins := position // size)
    means = [np.bincount(bins, each) / counts for each in (x[:, 0], z, noise)]
    edges = (times[size::size] + times[size - 1 : -1 : size]) / 2
    return means[0], means[1], means[2] * np.median(counts) / counts, edges


class _Reading:
    """Columns are a step at each edge, then a bend at each, then a line."""

    def __init__(self, x: np.ndarray, z: np.ndarray, noise: np.ndarray, edges: np.ndarray) -> None:
        self.edges, self.count, span = edges, len(edges), np.ptp(x)
        self.units = {"step": z.std(), "bend": z.std() / (span / 6)}
        since = x - edges[:, None]
        columns = np.vstack([since > 0, since.clip(0) / (span / 6), (x - x.mean()) / x.std()])
        self.scan = Scan(z, columns, *backgrounds(x, noise))
        self.line = 2 * self.count
        self.kinds = np.repeat([*_ODDS], self.count)

    def _log_odds(self, chosen: list[int]) -> np.ndarray:
        """The prior of each further column."""
        edge = np.tile(np.arange(self.count), 2)
        taken = np.array(
            [-1, self.count, *(each % self.count for each in chosen if each != self.line)]
        )
        room, odds = (np.repeat([*own.values()], self.count) for own in (_ROOM, _ODDS))
        is_free = np.abs(edge[:, None] - taken).min(axis=1) >= room
        return np.r_[
            np.where(is_free, np.log(odds / self.count), -np.inf),
            -np.inf if self.line in chosen else 0,
        ]

    def _scores(self, chosen: list[int]) -> np.ndarray:
        return self.scan.additions(chosen).gains + self._log_odds(chosen)

    def _grown(self) -> list[int]:
        """Greedily, and for a little longer than it pays."""
        chosen: list[int] = []
        total, best, kept = 0.0, 0.0, 0
        while len(chosen) < min(kept + _PATIENCE, _MOST_CHANGES) + 1:
            scores = self._scores(chosen)
            if not np.isfinite(scores.max()):
                break
            chosen.append(int(scores.argmax()))
            total += scores.max() + (math.log(self.count) / 2 if chosen[-1] != self.line else 0)
            if total > best:
                best, kept = total, len(chosen)
        return chosen[: max(kept, 1 + (chosen[:1] == [self.line]))]

    def _weighed(self, chosen: list[int], column: int) -> tuple[int, Change | None, float]:
        """One of the chosen, moved to its best place given the others, and its log odds."""
        others = [each for each in chosen if each != column]
        found = self.scan.additions(others)
        scores = found.gains + self._log_odds(others)
        if column == self.line:
            return column, None, float(scores[column])
        place, taken = (
            column % self.count,
            [each % self.count for each in others if each != self.line],
        )
        start = max((each for each in taken if each < place), default=0)
        end = min((each for each in taken if each > place), default=self.count)
        # Further off, a change would be another event, not this one at another date.
        reach = max(_NEAR_ROWS, self.count // 6)
        start, end = max(start, place - reach), min(end, place + reach + 1)
        own = scores[:-1].reshape(2, -1)[:, start:end]
        kind = int(logsumexp(own, axis=1).argmax())
        best = kind * self.count + start + int(own[kind].argmax())
        if not np.isfinite(scores[best]):
            return column, None, -np.inf
        below = softmax(own[kind]).cumsum()
        earliest, latest = self.edges[start + below.searchsorted([0.025, 0.975])]
        odds = float(logsumexp(own)) - self.scan.owed_to_tails(others, best, found)
        size = softmax(found.after[:, best]) @ found.sizes[:, best] * self.units[self.kinds[best]]
        numbers = self.edges[best % self.count], earliest, latest, size, expit(odds)
        return best, Change(str(self.kinds[best]), *map(float, numbers)), odds  # type: ignore[arg-type]

    def changes(self) -> list[Change]:
        """The weakest go one at a time, as each may owe its evidence to another."""
        chosen = self._grown()
        chosen += [self.line] * (self.line not in chosen)
        while chosen:
            weighed = []
            for position, column in enumerate(chosen):
                weighed.append(self._weighed(chosen, column))
                chosen[position] = weighed[-1][0]
            weakest, change, odds = min(weighed, key=lambda each: each[2])
            if expit(odds) >= (POSSIBLE if change else 0.5):
                return [change for _, change, _ in weighed if change]
            chosen.remove(weakest)
        return []
