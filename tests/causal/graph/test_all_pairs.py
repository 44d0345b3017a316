import networkx
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import jaxcure
from benchmarks.graphs import f1
from jaxcure import InputError
from jaxcure.causal.graph import edge_list
from jaxcure.data.simulate_graph import simulate_table


def links(pairs):
    return {frozenset(own) for own in pairs.query("link == 'direct'")[["x", "y"]].to_numpy()}


def arrows(pairs):
    return set(map(tuple, edge_list(pairs).query("directed")[["source", "target"]].to_numpy()))


def row(pairs, x, y):
    return pairs.set_index(["x", "y"]).loc[x, y]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    dose, (first, second, third, idle) = rng.uniform(-1, 2, 500), rng.normal(size=(4, 500))
    site = rng.choice(["east", "west", "north"], 500)
    growth = dose**3 + dose + first
    return pd.DataFrame(
        {"patient_id": rng.permutation(500), "dose": dose, "growth": growth, "site": site}
        | {"nausea": dose + 0.7 * second > 1, "idle": idle}
        | {"cost": 2 * (site == "west") - 0.5 * growth + third}
        | {"sparse": np.where(np.arange(500) < 5, first, np.nan)}
    )


@pytest.fixture(scope="module")
def pairs(table):
    return jaxcure.cause_all_pairs(table)


def test_direct_links_are_told_from_those_that_another_column_explains(pairs):
    truth = {("dose", "growth"), ("dose", "nausea"), ("growth", "cost"), ("site", "cost")}
    assert links(pairs) == set(map(frozenset, truth))
    assert {("dose", "growth"), ("growth", "cost"), ("site", "cost")} <= arrows(pairs) <= truth
    assert list(row(pairs, "growth", "nausea")[["link", "explained_by"]]) == ["indirect", "dose"]
    assert list(row(pairs, "dose", "cost")[["link", "explained_by"]]) == ["indirect", "growth"]
    assert set(pairs.query("y == 'idle'")["link"]) == {"none"}


def test_every_pair_but_an_ids_has_a_whole_row_and_the_links_come_first(pairs):
    assert len(pairs) == 21
    assert "left out 'patient_id'" in pairs.attrs["notes"]
    assert not pairs.isna().any(axis=None)
    assert list(pairs["link"] == "direct") == list(pairs["link_probability"] > 0.5)
    assert list(pairs["link"][:4]) == ["direct"] * 4
    assert (pairs["direction"][4:] == "undecided").all()
    np.testing.assert_allclose(pairs.direction_probability, 0.5 + abs(pairs.probability - 0.5))
    assert pairs.query("y == 'sparse'")["reason"].str.contains("5 complete rows").all()


def test_a_links_size_holds_the_other_parents_fixed(pairs, table):
    low, high = table["growth"].quantile([0.1, 0.9])
    found = row(pairs, "growth", "cost")
    assert found["sign"] == -1
    assert found["lower"] < -0.5 * (high - low) < found["upper"]
    assert abs(row(pairs, "site", "cost")["effect"]) == pytest.approx(2, abs=0.25)


def test_before_columns_and_around_narrow_the_question(table):
    chosen = {"columns": ["growth", "cost"], "around": "dose", "before": ["cost", ["growth"]]}
    pairs = jaxcure.cause_all_pairs(table, **chosen)
    assert pairs[["x", "y"]].to_numpy().tolist() == [["dose", "growth"], ["dose", "cost"]]
    assert list(pairs.loc[0, ["direction", "reason"]]) == ["y->x", "growth came first."]


def test_another_method_gives_the_links_their_directions(table):
    pairs = jaxcure.cause_all_pairs(table[["dose", "growth"]], lambda x, y: x.std())
    assert list(pairs.loc[0, ["link", "direction", "probability"]]) == ["direct", "y->x", None]


def test_a_simulated_graph_too_wide_for_one_shortlist_is_found_without_a_cycle(rng):
    table, truth = simulate_table(rng, 27, 600)
    pairs = jaxcure.cause_all_pairs(table)
    assert f1(links(pairs), set(map(frozenset, truth))) >= 0.9
    assert networkx.is_directed_acyclic_graph(networkx.DiGraph(arrows(pairs)))
    sure = arrows(pairs.query("direction_probability >= 0.8"))
    assert len(sure & truth) >= 0.8 * len(sure) >= 12


def test_an_outcome_may_have_a_dozen_causes(rng):
    table = pd.DataFrame(rng.normal(size=(600, 12))).add_prefix("x")
    pairs = jaxcure.cause_all_pairs(table.assign(y=table.sum(axis=1) + rng.normal(size=600)))
    assert arrows(pairs) == {(name, "y") for name in table}
    assert len(links(pairs)) == 12


def test_gaps_in_a_common_cause_do_not_link_its_effects(rng):
    z = rng.normal(size=800)
    effects = np.array([z, np.sin(2 * z), z**2]) + 0.3 * rng.normal(size=(3, 800))
    table = pd.DataFrame(effects.T, columns=list("abc"))
    table["z"] = np.where(rng.random(800) < 0.3, np.nan, z)
    pairs = jaxcure.cause_all_pairs(table)
    assert links(pairs) == set(map(frozenset, ["az", "bz", "cz"]))
    assert {("z", "b"), ("z", "c")} <= arrows(pairs)


def test_a_link_in_the_spread_alone_is_found(rng):
    x = rng.uniform(0.1, 2, 500)
    table = {"x": x, "y": x * rng.choice([-1, 1], 500) * rng.uniform(0.8, 1.2, 500)}
    assert list(jaxcure.cause_all_pairs(table)["link"]) == ["direct"]


def test_series_get_lagged_links_and_none_from_trends(rng):
    rain, first, second, steps = rng.normal(size=(4, 400))
    river = lfilter([0, 0, 0.8], [1, -0.5], rain) + 0.5 * first
    silt = lfilter([0, 0.7], [1, -0.3], river) + 0.5 * second
    table = pd.DataFrame({"day": pd.date_range("2020", periods=400), "rain": rain, "river": river})
    table = table.assign(silt=silt + np.arange(400) / 50, price=(steps + 0.3).cumsum())
    pairs = jaxcure.cause_all_pairs(table[::-1])
    found = edge_list(pairs)[["source", "target", "lag", "sign"]].to_numpy().tolist()
    assert sorted(found) == [["rain", "river", 2, 1], ["river", "silt", 1, 1]]
    assert row(pairs, "rain", "silt")["explained_by"] == "river"
    assert frozenset(["silt", "price"]) in links(
        jaxcure.cause_all_pairs(table[["silt", "price"]], rows="independent")
    )


def test_unrelated_traits_of_families_are_not_linked(rng):
    family = rng.integers(30, size=900)
    table = pd.DataFrame(rng.normal(size=(30, 4))[family], columns=list("abcd"))
    table = table.assign(e=table["a"] + rng.normal(size=900), family=[f"f{n}" for n in family])
    assert links(jaxcure.cause_all_pairs(table)) == {frozenset("ae")}
    table[list("abcd")] += 0.1 * rng.normal(size=(900, 4))
    assert links(jaxcure.cause_all_pairs(table, cluster="family")) == {frozenset("ae")}
    assert len(links(jaxcure.cause_all_pairs(table.drop(columns="family")))) > 1


def test_a_plan_has_no_causes_and_a_subject_is_no_column(rng):
    subject, day = np.repeat(np.arange(16), 8), np.tile(np.arange(8), 16)
    diet = np.array(["a", "b"])[subject // 8]
    weight = day + 6 * (diet == "b") + rng.normal(size=16)[subject] + rng.normal(size=128)
    pairs = jaxcure.cause_all_pairs(
        {"subject": subject, "day": day, "diet": diet, "weight": weight}
    )
    assert arrows(pairs) == {("day", "weight"), ("diet", "weight")}
    assert "took the rows as clusters, by 'subject'" in pairs.attrs["notes"]


def test_awkward_columns_give_finite_results(rng):
    x = rng.normal(size=40)
    table = {"x": x, "copy": 2 * x, "huge": x**2 * 3e257, "once": np.arange(40) == 3, "flat": 0 * x}
    pairs = jaxcure.cause_all_pairs(table)
    assert row(pairs, "x", "copy")["link"] == "direct"
    assert np.isfinite(pairs.select_dtypes("number")).all(axis=None)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"before": ["dose", ["cost", "dose"]]}, "'dose' twice"),
        ({"around": "doze"}, "did you mean 'dose'"),
        ({"columns": "dose"}, "fewer than two columns"),
        ({"cluster": "site", "around": "site"}, "labels the clusters"),
        ({"false_discovery_rate": 0}, "must lie in"),
    ],
)
def test_a_bad_choice_is_refused(table, options, complaint):
    with pytest.raises(InputError, match=complaint):
        jaxcure.cause_all_pairs(table, **options)


def test_a_table_that_is_too_wide_is_refused(rng):
    with pytest.raises(InputError, match="201 columns would take part"):
        jaxcure.cause_all_pairs(rng.random((12, 201)))


def test_named_places_that_are_stored_by_region_are_no_series(rng):
    wealth = np.cumsum(rng.normal(size=60))
    table = pd.DataFrame({name: wealth + rng.normal(0, 0.5, 60) for name in ("rent", "pay")})
    towns = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (60, 9))]
    assert "series" in str(jaxcure.cause_all_pairs(table).attrs["notes"])
    found = jaxcure.cause_all_pairs(table.assign(town=towns))
    assert "series" not in str(found.attrs["notes"]) and found["link"].item() == "direct"
