import shutil

import numpy as np
import pytest

from jaxcure import InputError
from jaxcure.data.pair_sets import load_pair_set
from jaxcure.data.simulate import simulate_pair
from jaxcure.data.simulate_paper import Setting, paper_grid, simulate_setting


@pytest.mark.parametrize("zipped", [False, True])
def test_columns_stay_in_file_order_and_multivariate_pairs_are_skipped(tmp_path, zipped):
    folder = tmp_path / "set"
    folder.mkdir()
    (folder / "pairmeta.txt").write_text("0001 2 2 1 1 0.5\n0002 1 2 3 3 1\n")
    (folder / "pair0001.txt").write_text("1 10 NaN\n2\t20 NaN\n")
    path = shutil.make_archive(folder, "zip", tmp_path, "set") if zipped else folder
    [pair] = load_pair_set(path)
    assert (pair.id, list(pair.x), list(pair.y)) == (1, [1, 2], [10, 20])
    assert (pair.truth, pair.weight) == (-1, 0.5)


def test_the_truth_comes_from_the_list_and_not_from_the_headers(tmp_path):
    (tmp_path / "pairs_gt.txt").write_text("0\n")
    (tmp_path / "pair_1.txt").write_text('"","x_pa","x_child"\n"1",3,4\n"2",5,6\n')
    [pair] = load_pair_set(tmp_path)
    assert (list(pair.x), pair.truth) == ([3, 5], -1)


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(InputError, match="neither pairmeta"):
        load_pair_set(tmp_path)


def test_tuebingen_has_102_univariate_pairs_with_their_sources(data_folder):
    pairs = load_pair_set(data_folder / "pairs" / "tuebingen")
    assert len(pairs) == 102
    assert pairs[4].source == pairs[10].source == "Abalone"


@pytest.mark.parametrize("everyday", [False, True])
def test_simulated_pairs_are_finite_and_follow_the_seed(everyday):
    for seed in range(300):
        pair = simulate_pair(np.random.default_rng(seed), 40, everyday)
        assert np.shape(pair) == (2, 40)
        assert np.isfinite(pair).all()
    np.testing.assert_array_equal(pair, simulate_pair(np.random.default_rng(seed), 40, everyday))


def test_the_papers_noise_is_relative_to_the_signal():
    x, y = simulate_setting(np.random.default_rng(0), Setting(noise="super-gaussian", level=0.8))
    signal = 2 * x**3 + x
    assert np.std(y - signal) / np.std(signal) == pytest.approx(0.8)
    assert len(set(paper_grid())) == 2 * 4 * 12
