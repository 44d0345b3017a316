"""The distribution and paths that a model's fitted kernels give."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jaxcure.gp.dense import square_root
from jaxcure.gp.outcomes.mixture import NORMAL, Mixture
from jaxcure.numerics.batching import in_threads
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member
from jaxcure.statistician.outliers import Jump
from jaxcure.statistician.predict.missing import marginals_with_gaps

if TYPE_CHECKING:
    from jaxcure.statistician.searched import SearchedModel


class Scenario(NamedTuple):
    """One model, perhaps with its level moved by `shift` from `shift_start` on."""

    member: Member
    weight: float
    spread_from: Member
    """The model whose predictive variance is used. It has `member`'s link."""
    widening: float
    """A factor on the predictive standard deviation."""
    shift: float = 0.0
    shift_start: float = 0.0

    def offset(self, x: np.ndarray) -> np.ndarray:
        return self.member.offset + self.shift * (x[:, 0] >= self.shift_start)


def members_mixture(model: "SearchedModel", new: Inputs) -> Mixture:
    """The distribution of new observations."""
    groups = list(_groups(model, new))
    links = tuple(dict.fromkeys(m.link for m in (*model.members, *model.ensemble)))
    shape = max((len(scenarios) for _, scenarios in groups), default=1), len(new)
    link_of, (weights, centres, spreads) = np.zeros(shape, int), np.zeros((3, *shape))
    for points, scenarios in groups:
        members = list({m for each in scenarios for m in (each.member, each.spread_from)})
        found = in_threads(partial(marginals_with_gaps, new=new.take(points)), members)
        moments = dict(zip(members, found, strict=True))
        for row in range(shape[0]):  # a short list repeats, without weight
            each = scenarios[row % len(scenarios)]
            mean, variance = moments[each.member][0], moments[each.spread_from][1]
            weights[row, points] = each.weight * (row < len(scenarios))
            link_of[row, points] = links.index(each.member.link)
            centres[row, points] = mean + each.offset(new.x[points])
            spreads[row, points] = np.maximum(each.widening * np.sqrt(variance), 1e-150)
    ratios = [s.member for _, some in groups for s in some if s.member.link.is_multiplicative]
    widest = 1 + 2 * max((member.z.std() for member in ratios), default=0)
    freedom, unit = np.full(len(new), NORMAL), np.ones(len(new))
    return Mixture(model.family, links, link_of, weights, centres, spreads, freedom, unit, widest)


def members_paths(
    model: "SearchedModel", new: Inputs, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count, points)."""
    paths = np.empty((count, len(new)))
    for points, scenarios in _groups(model, new):
        picks = rng.choice(len(scenarios), count, p=[each.weight for each in scenarios])
        for index in np.unique(picks):
            rows = np.flatnonzero(picks == index)
            paths[np.ix_(rows, points)] = _draws(scenarios[index], new.take(points), len(rows), rng)
    return model.family.confine(paths)


def _draws(scenario: Scenario, new: Inputs, count: int, rng: np.random.Generator) -> np.ndarray:
    z = marginals_with_gaps(scenario.member, new)[0] + scenario.offset(new.x)
    _, variance = marginals_with_gaps(scenario.spread_from, new)
    errors = np.empty((count, len(new)))
    for points, dense in scenario.spread_from.posterior.local(new.x):
        covariance = dense.joint(new.x[points])[1]
        from_gaps = np.maximum(variance[points] - covariance.diagonal(), 0)
        root = square_root(covariance + np.diag(from_gaps))
        errors[:, points] = rng.standard_normal((count, len(points))) @ root.T
    return scenario.member.link.invert(z + scenario.widening * errors)


def _groups(model: "SearchedModel", new: Inputs) -> Iterator[tuple[np.ndarray, list[Scenario]]]:
    """Positions of points, and the scenarios that hold at them."""
    last = model.best.data.x[-1, 0] if model.data.is_series else -math.inf
    ahead = (new.x[:, 0] > last) & bool(model.ensemble)
    for is_own, members in ((~ahead, model.members), (ahead, model.ensemble)):
        if is_own.any():
            yield np.flatnonzero(is_own), _scenarios(model, members)


def _scenarios(model: "SearchedModel", members: Sequence[Member]) -> list[Scenario]:
    best, was_chosen = model.best, model.settings.conventions.averages
    # Where a table's noise is uneven, even noise may give better means, but not intervals.
    lends = members is model.ensemble and not model.data.is_series and best.has_uneven_noise
    plain = []
    for member in members:
        source = best if lends and member.link == best.link else member
        plain.append(Scenario(member, member.weight, source, source.widening if was_chosen else 1))
    if model.jump is None:
        return plain
    return [each for scenario in plain for each in _after_jump(scenario, model.jump, model.data)]


def _after_jump(scenario: Scenario, jump: Jump, data: Observations) -> Iterator[Scenario]:
    """A late jump passes or lasts, and even a lasting one is not sure to keep its size."""
    member, late, lasts = scenario.member, data.take(data.x[:, 0] >= jump.start), jump.probability
    shift = float(np.mean(member.z_of(late.y) - member.posterior.marginals(late.x)[0]))
    for size, share in {0.0: 1 - lasts, 0.7: lasts / 4, 1.0: lasts / 2, 1.3: lasts / 4}.items():
        weight = scenario.weight * share
        yield scenario._replace(weight=weight, shift=size * shift, shift_start=jump.start)
