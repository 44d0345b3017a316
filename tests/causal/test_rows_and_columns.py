"""The default verdict on designs, families, series, labels and further columns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import jaxcure
from benchmarks import known_answers
from jaxcure import InputError
from jaxcure.causal import auto
from jaxcure.causal.checks import Findings
from jaxcure.causal.choosing import question_of
from jaxcure.causal.pair import prepare


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def equal_groups(rng):
    dose = np.tile(np.repeat([0.5, 1, 2], 10), 2)
    return dose, 10 * np.sqrt(dose) + rng.normal(size=60)


def years_in_order(rng):
    year = np.repeat(np.arange(70, 83), rng.integers(25, 36, 13))
    return year, (year - 45) * rng.lognormal(0, 0.25, len(year))


def visits(rng):
    time = np.tile([0, 0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24], 12) * rng.normal(1, 0.02, 132)
    curve = np.exp(-time / 11) - np.exp(-1.5 * time)
    return time, curve * rng.lognormal(2, 0.15, 12).repeat(11) * rng.lognormal(0, 0.1, 132)


def unlike_animals(rng):
    day = np.tile(np.arange(8), 12)
    return day, rng.normal(400, 120, 12).repeat(8) + 2 * day + rng.normal(size=96)


def labelled_blocks(rng):
    tension = np.tile(np.repeat([1, 2, 0], 9), 2)
    return np.array(list("HLM"))[tension], 3 * tension + rng.normal(size=54)


def trees(rng):
    age = np.tile([118, 484, 664, 1004, 1231, 1372, 1582], 5)
    return age, age * rng.normal(0.1, 0.02, 5).repeat(7) + rng.normal(size=35)


@pytest.mark.parametrize(
    "draw", [equal_groups, years_in_order, visits, unlike_animals, labelled_blocks, trees]
)
def test_rows_stored_in_blocks_are_a_design(draw, rng):
    verdict = jaxcure.cause(*draw(rng))
    assert (verdict.dependent, verdict.direction) == (True, "x->y")


def test_row_order_alone_casts_doubt_and_rows_overrules_it(rng):
    x, y = (0.5 + rng.normal(size=(2, 200))).cumsum(axis=1)
    doubtful = jaxcure.cause(x, y)
    assert (doubtful.dependent, doubtful.sign, doubtful.direction) == (None, 1, "undecided")
    assert "only the order of the rows casts doubt" in doubtful.reason
    assert jaxcure.cause(x, y, rows="independent").dependent is True


def test_a_family_counts_once(rng):
    children = rng.integers(1, 16, 150)
    family = np.repeat(np.arange(150), children)
    mother = rng.normal(64, 2.3, 150).round(1)[family]
    heaped = np.where(mother % 1 < 0.8, (2 * mother).round() / 2, mother)
    assert jaxcure.cause(heaped, children[family]).checks["clusters"] > 130
    found = jaxcure.cause(mother, children[family])
    assert found.dependent is False
    assert found.checks["clusters"] == pytest.approx(150, abs=3)
    assert jaxcure.cause(mother, children[family], rows="independent").dependent is True

    order, blur = rng.permutation(len(family)), rng.normal(0, 0.01, (2, len(family)))
    x, y = (blur + np.array([mother, children[family]]))[:, order]
    named = jaxcure.cause(x, y, cluster=family[order])
    assert (named.dependent, named.checks["clusters"]) == (False, 150)


def test_a_flag_that_merely_comes_in_streaks_makes_no_clusters(rng):
    job = np.sort(rng.integers(6, size=600))
    flag = rng.random(600) < np.where(job % 2, 0.7, 0.3)
    assert jaxcure.cause(flag, job + rng.normal(size=600)).checks["clusters"] is None


def test_a_series_spells_of_rest_make_no_clusters(rng):
    frost = rng.gamma(1, size=360) * (np.arange(360) % 12 < 4) * (rng.random(360) < 0.8)
    assert jaxcure.cause(frost, rng.normal(size=360).cumsum()).checks["clusters"] is None
    price = (rng.normal(size=360) * (rng.random(360) < 0.4)).cumsum()
    assert jaxcure.cause(price, rng.normal(size=360).cumsum()).checks["clusters"] is None


def test_the_label_of_an_animal_does_not_explain_its_diets_effect_away(rng):
    chick = np.repeat(np.arange(48), 6)
    weight = chick // 12 + rng.normal(size=48)[chick] / 2 + rng.normal(size=288)
    verdict = jaxcure.cause(chick // 12, weight, others=pd.DataFrame({"chick": chick}))
    assert (verdict.dependent, verdict.third_columns) == (True, ())


def test_what_varies_within_a_batch_does_not_cause_the_batchs_recipe(rng):
    batch = np.sort(rng.integers(200, size=800))
    water, wait = rng.normal(size=(2, 200))[:, batch]
    findings = Findings(prepare(water / 2 + wait + rng.normal(size=800), water))
    votes = np.array([3.0, -3.0, -3.0])
    forward = auto.combine(findings, lambda _: {"network": votes})
    backward = auto.combine(findings, lambda _: {"network": votes[[1, 0, 2]]})
    assert (forward.decided, backward.decided) == (False, True)
    assert "y stays the same" in forward.reason


def test_a_size_is_not_said_to_cause_an_age(rng):
    rings = rng.gamma(9, size=2000).round() + 1
    length = (1 - np.exp(-rings / 6)) * rng.normal(0.65, 0.09, 2000)
    assert jaxcure.cause(length.round(3), rings).direction != "x->y"


def test_a_series_that_leads_is_found_with_its_lag_in_either_order(rng):
    x = rng.normal(size=301)
    x, y = x[1:], -0.8 * x[:-1] + 0.5 * rng.normal(size=300)
    forward, backward = jaxcure.cause_many([(x, y), (y, x)])
    assert (forward.direction, forward.lag, forward.sign, forward.dependent) == (
        "x->y",
        1,
        -1,
        True,
    )
    assert (backward.direction, backward.lag, backward.score) == ("y->x", -1, -forward.score)
    assert "x leads y by 1 row:" in forward.reason
    [effect] = forward.effects
    assert effect.lower < -0.8 * (effect.high - effect.low) < effect.upper
    assert jaxcure.cause(x, y, rows="independent").dependent is False


def test_an_error_of_measurement_makes_no_lead(rng):
    level = rng.normal(size=1000).cumsum()
    assert (
        jaxcure.cause(level + 0.3 * rng.normal(size=1000), level + rng.normal(size=1000)).lag == 0
    )


def test_a_few_settings_with_haphazard_means_are_batches(rng):
    ages = np.array([1, 3, 7, 14, 28, 56, 90, 91, 100, 120, 180, 270, 360, 365])
    study = rng.choice(14, 800, p=np.r_[np.ones(4), 12, np.ones(9)] / 25)
    verdict = jaxcure.cause(ages[study], rng.normal(size=14)[study] + rng.normal(size=800))
    assert (verdict.direction, verdict.checks["clusters"]) == ("undecided", 14)


def test_leads_are_found_under_trends_and_seasons():
    verdicts = jaxcure.cause_many(known_answers.draw_pairs(known_answers.lagged, 10, 300))
    assert all(verdict.direction == "x->y" and verdict.lag > 0 for verdict in verdicts)


def test_a_table_stored_newest_first_is_read_oldest_first(rng):
    x = rng.normal(size=202)
    table = pd.DataFrame({"day": pd.date_range("2020", periods=200), "a": x[2:], "b": x[:-2]})
    table["b"] += rng.normal(size=200)
    question = question_of(table[::-1])
    assert jaxcure.cause(question.x, question.y, **question.context).lag == 2


def test_a_further_column_reverses_a_link(rng):
    species = rng.integers(3, size=150)
    size = rng.normal(size=150)
    x, y = 5 * species + size, size - 2 * species + rng.normal(size=150)
    others = pd.DataFrame({"species": np.array(list("abc"))[species], "idle": rng.random(150)})
    verdict = jaxcure.cause(x, y, others=others)
    assert (verdict.direction, verdict.sign) == ("undecided", -1)
    assert [(own.name, own.finding) for own in verdict.third_columns] == [("species", "reverses")]
    assert jaxcure.cause(x, y, given=others["species"]).sign == 1


def test_given_removes_a_curved_common_cause_and_keeps_a_real_link(rng):
    z, x = rng.uniform(-2, 2, (2, 500))
    first, second = z**2 + 0.5 * rng.normal(size=(2, 500))
    assert jaxcure.cause(first, second).dependent is True
    assert jaxcure.cause(first, second, given=z).dependent is False
    verdict = jaxcure.cause(x, np.exp(x) + 2 * second, given=[z])
    assert (verdict.direction, verdict.given) == ("x->y", ("given1",))


def test_a_flag_gets_its_effect_as_least_squares_has_it_and_no_direction(rng):
    z = rng.random(400) < 0.5
    member = rng.random(400) < 0.15 + 0.3 * z
    wage = 2 * member + 3 * z + rng.normal(size=400) * (1 + member)
    verdict = jaxcure.cause(wage, np.where(member, "yes", "no"), given=z)
    assert (verdict.dependent, verdict.direction) == (True, "undecided")
    [effect] = verdict.effects
    peer = sm.OLS(wage, sm.add_constant(np.c_[member, z] * 1.0)).fit(cov_type="HC1")
    assert (effect.low, effect.high) == ("no", "yes")
    found = [effect.effect, effect.lower, effect.upper]
    np.testing.assert_allclose(found, [peer.params[1], *peer.conf_int()[1]], rtol=1e-3)


def test_a_category_is_compared_with_its_commonest_label(rng):
    job = rng.choice(["clerk", "cook", "vet"], 300, p=[0.5, 0.3, 0.2])
    wage = pd.Series(4.0 * (job == "vet") + rng.normal(size=300))
    verdict, means = jaxcure.cause(job, wage), wage.groupby(job).mean()
    assert (verdict.dependent, verdict.sign, verdict.direction) == (True, 0, "undecided")
    found = {own.high: own.effect for own in verdict.effects}
    assert found == pytest.approx((means - means["clerk"])[1:].to_dict())


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"rows": "shuffled"}, "rows must be one of"),
        ({"given": "age"}, "values, not its name"),
        ({"given": np.arange(39)}, "same length"),
        ({"given": np.arange(40)}, "one of the two compared"),
        ({"given": [f"n{number}" for number in range(40)]}, "too few to adjust"),
        ({"cluster": np.arange(39)}, "same length"),
    ],
)
def test_bad_further_columns_are_refused(options, complaint, rng):
    with pytest.raises(InputError, match=complaint):
        jaxcure.cause(np.arange(40), rng.random(40), **options)
