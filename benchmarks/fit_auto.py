"""Fit the numbers in `jaxcure.causal.auto`, and print them.

The votes' scales and relative weights come from simulated pairs. The `field` pairs set only the
temperature and the threshold for answering, which are also cross-validated by source data set.
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

import jaxcure
from benchmarks.cause_accuracy import HONESTY, honesty, judged, load
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.causal import auto
from jaxcure.causal.checks import Checks, obstacle
from jaxcure.data.simulate import simulate_pair

SIMULATED = 1000
FOLDS = 10
WANTED_ACCURACY = 0.8


def simulated_verdicts() -> list[dict]:
    rng = np.random.default_rng(7)
    sizes = np.geomspace(60, 2000, SIMULATED).astype(int)
    pairs = [simulate_pair(rng, rows, everyday=i % 2 == 1) for i, rows in enumerate(sizes)]
    return [verdict.to_dict() for verdict in jaxcure.cause_many(pairs)]


def member_scores(cases: pd.DataFrame) -> np.ndarray:
    return np.array([[piece["score"] for piece in evidence] for evidence in cases["evidence"]])


def answerable(cases: pd.DataFrame) -> np.ndarray:
    return np.array([obstacle(Checks(**checks)) is None for checks in cases["checks"]])


def logistic_fit(margins: np.ndarray, weights: np.ndarray, penalty: float = 0.0) -> np.ndarray:
    """Coefficients that are not negative, for inputs whose sign is turned towards the truth."""

    def loss(coefficients: np.ndarray) -> float:
        nll = np.average(np.logaddexp(0, -margins @ coefficients), weights=weights)
        return nll + penalty * coefficients @ coefficients

    count = margins.shape[1]
    return minimize(loss, np.ones(count), bounds=[(0, None)] * count).x


def relative_weights(votes: np.ndarray) -> np.ndarray:
    """The most evenly spread ridge fit that is within one standard error of the best accuracy.

    The learned scorer is at home on simulated pairs, so the best fit would trust it too much.
    """
    fits = [logistic_fit(votes, np.ones(len(votes)), ridge) for ridge in np.geomspace(1e-4, 1, 17)]
    right = np.array([np.mean(votes @ fit > 0) for fit in fits])
    error = np.sqrt(right.max() * (1 - right.max()) / len(votes))
    return fits[np.flatnonzero(right >= right.max() - error)[-1]]


def calibrate(cases: pd.DataFrame) -> tuple[float, float]:
    """The factor on the log odds, and the lowest threshold at which answers are 80% right."""
    cases = cases[answerable(cases)]
    margins, weights = (cases["raw"] * cases["truth"]).to_numpy(), cases["weight"].to_numpy()
    [factor] = logistic_fit(margins[:, None], weights)
    for threshold in np.arange(0.55, 0.9, 0.01):
        sure = expit(factor * np.abs(margins)) >= threshold
        if (
            not sure.any()
            or np.average(margins[sure] > 0, weights=weights[sure]) >= WANTED_ACCURACY
        ):
            break
    return factor, threshold


def cross_validated(cases: pd.DataFrame) -> pd.DataFrame:
    folds, parts = pd.factorize(cases["source"])[0] % FOLDS, []
    for fold in range(FOLDS):
        factor, threshold = calibrate(cases[folds != fold])
        part = cases[folds == fold]
        score = factor * part["raw"] * np.where(answerable(part), 1, auto.DISCOUNT)
        direction = np.where(expit(score.abs()) >= threshold, "decided", "undecided")
        parts.append(part.assign(score=score, probability=expit(score), direction=direction))
    return pd.concat(parts)


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    cache = ResultCache("fit-auto", options.fresh)
    simulated = pd.DataFrame(cache.fetch("simulated", simulated_verdicts))
    scores = member_scores(simulated)[answerable(simulated)]
    scales = 2 * np.median(np.abs(scores), axis=0)
    weights = relative_weights(np.tanh(scores / scales))

    field = judged(cache, "field", load(options.data, "field"), "auto")
    field["raw"] = np.tanh(member_scores(field) / scales) @ weights
    factor, threshold = calibrate(field)
    for name, weight, scale in zip(auto.VOTES, factor * weights, scales, strict=True):
        print(f'"{name}": Vote({weight:.2f}, {scale:.2g}),')
    print(f"SURE_ENOUGH = {threshold:.2f}")
    print_table(["Cross-validated", *HONESTY], [["field", *honesty(cross_validated(field))]])


if __name__ == "__main__":
    main()
