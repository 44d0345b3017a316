from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import jaxcure
from benchmarks import known_answers
from jaxcure import InputError
from jaxcure.causal import Evidence, auto
from jaxcure.causal.checks import run_checks
from jaxcure.causal.pair import prepare
from jaxcure.data.simulate import simulate_pair


def clear_pair(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 2, rows)
    return x, x**3 + x + rng.normal(size=rows)


def test_a_clear_pair_is_decided_in_words_with_its_evidence():
    x, y = clear_pair()
    verdict = jaxcure.cause(pd.Series(y, name="growth"), pd.Series(x, name="dose"))
    assert (verdict.method, verdict.direction) == ("auto", "y->x")
    assert verdict.probability < 0.2
    assert verdict.score == pytest.approx(sum(piece.log_odds for piece in verdict.evidence))
    assert "cure" in [piece.method for piece in verdict.evidence]
    assert str(verdict).startswith("dose causes growth")
    assert "hidden common cause" in str(verdict)


def test_a_gaussian_cause_does_not_mislead_it():
    verdicts = jaxcure.cause_many(known_answers.draw_pairs(known_answers.additive, 15, 400))
    assert sum(verdict.direction == "x->y" for verdict in verdicts) >= 14


@pytest.mark.parametrize(
    ("draw", "word"),
    [
        (known_answers.independent, "look independent"),
        (known_answers.linear_gaussian, "Gaussian"),
        (known_answers.random_walks, "time series"),
    ],
)
def test_pairs_without_a_direction_are_undecided_with_the_reason(draw, word):
    verdicts = jaxcure.cause_many(known_answers.draw_pairs(draw, 20, 300))
    explained = [v for v in verdicts if v.direction == "undecided" and word in v.reason]
    assert len(explained) >= 18
    assert all(abs(verdict.probability - 0.5) < 0.12 for verdict in explained)


def test_too_little_data_is_undecided():
    x, y = clear_pair()
    few_rows, few_values = jaxcure.cause_many([(x[:20], y[:20]), (x > 1, y)])
    assert few_rows.direction == few_values.direction == "undecided"
    assert "too few rows" in few_rows.reason
    assert "too few distinct values" in few_values.reason


def test_sorting_the_rows_keeps_the_verdict():
    x, y = clear_pair()
    orders = [slice(None), x.argsort(), (-y).argsort()]
    verdicts = jaxcure.cause_many([(x[order], y[order]) for order in orders])
    assert {(verdict.direction, verdict.score) for verdict in verdicts} == {
        ("x->y", verdicts[0].score)
    }


def test_weak_and_split_evidence_are_told_apart():
    checks = run_checks(prepare(*clear_pair()))
    weak = auto.combine([Evidence(name, 1e-3) for name in auto.VOTES], checks)
    split = auto.combine([Evidence("learned", -2.0), Evidence("location-scale", 1.0)], checks)
    assert (weak.decided, split.decided) == (False, False)
    assert "weak" in weak.reason
    assert "split" in split.reason


def test_the_shipped_network_is_small_and_fits_its_features():
    assert (
        len(files("jaxcure.causal.methods.learned").joinpath("weights.npz").read_bytes())
        < 1_000_000
    )
    rng = np.random.default_rng(12345)
    pairs = [simulate_pair(rng, 400, everyday=False) for _ in range(100)]
    assert sum(verdict.score > 0 for verdict in jaxcure.cause_many(pairs, "learned")) >= 88


def test_all_pairs_ranks_the_real_relation_first_and_discovers_nothing_else():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.lognormal(size=(400, 8)), columns=list("abcdefgh"))
    table["dose"], table["growth"] = clear_pair()
    table["sparse"], table["label"] = np.where(np.arange(400) < 5, table["a"], np.nan), "text"
    ranking = jaxcure.cause_all_pairs(table)
    assert len(ranking) == 55
    assert list(ranking.loc[0, ["x", "y", "direction"]]) == ["dose", "growth", "x->y"]
    assert ranking.loc[0, "score"] == jaxcure.cause(table["dose"], table["growth"]).score
    assert (ranking["direction"][1:] == "undecided").all()
    assert not ranking.isna().any(axis=None)
    assert ranking.query("y == 'sparse'")["reason"].str.contains("5 complete rows").all()


def test_all_pairs_refuses_a_table_that_is_too_wide():
    with pytest.raises(InputError, match="201 numeric columns"):
        jaxcure.cause_all_pairs(np.random.default_rng(0).random((12, 201)))
