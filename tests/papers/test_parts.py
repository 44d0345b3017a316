import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from benchmarks.papers.decision_rate import chance_band, subsampled
from benchmarks.papers.import_series import series_of
from benchmarks.papers.series_rmse import standardised
from benchmarks.papers.stand_in import write_pair_set
from jaxcure.data.pair_sets import LabelledPair, load_pair_set


def test_the_band_holds_a_fair_coin_at_least_95_times_in_100():
    rates, low, high = chance_band(30.0)
    shares = np.random.default_rng(0).integers(2, size=(20_000, 30)).cumsum(axis=1) / (30 * rates)
    assert ((shares >= low - 1e-9) & (shares <= high + 1e-9)).mean(axis=0).min() > 0.95
    assert (low[-1], high[-1]) == pytest.approx((10 / 30, 20 / 30))


@pytest.mark.parametrize(("rows", "kept", "truth"), [(1000, 200, 1), (90, 90, -1)])
def test_a_sample_keeps_rows_whole_and_is_read_back(tmp_path, rows, kept, truth):
    x = np.arange(rows) / 7
    write_pair_set(tmp_path, [subsampled(LabelledPair(3, x, x**2, truth, 0.25, "source"))])
    [pair] = load_pair_set(tmp_path)
    assert (pair.id, pair.truth, pair.weight, len(set(pair.x))) == (3, truth, 0.25, kept)
    np.testing.assert_array_equal(pair.y, pair.x**2)


def test_standardising_gives_the_published_table(data_folder):
    def read(name):
        return pd.read_csv(data_folder / f"series/reference/extrap_rmse_{name}.csv", index_col=0)

    paper = read("standardised_paper")
    np.testing.assert_allclose(standardised(read("raw")[list(paper)]), paper, atol=0.006)


def test_an_imported_series_is_in_order_with_both_splits_marked(tmp_path):
    x = np.arange(20.0)
    savemat(tmp_path / "a.mat", {"X": x[::2], "y": -x[::2], "Xtest": x[::-2], "ytest": -x[::-2]})
    table = series_of(tmp_path / "a.mat")
    np.testing.assert_array_equal(table, np.column_stack([x, -x, x >= 18, x % 2]))
