"""What users stored with a release opens, whole. Each folder was written by the commit it names."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.runs import open_run

FOLDER = Path(__file__).with_name("2a95718")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_of_format_2_is_whole_and_predicts_as_it_did(name, tmp_path):
    model, expected = jaxcure.load(FOLDER / f"{name}.json"), EXPECTED[name]
    assert [str(member.kernel) for member in model.members] == expected["members"]
    in_old_words = model.with_settings(preset="paper").components
    assert [component.text for component in in_old_words] == expected["components"]
    assert len(model.components) >= 2
    assert len(model.predictors) == expected["predictors"]
    assert model.outlier_rows.tolist() == expected["outlier_rows"]
    assert (model.rows_used, model.bic) == (expected["rows"], pytest.approx(expected["bic"]))

    then, now = pd.DataFrame(expected["predicted"]), model.predict(expected["new"])
    width = (then["upper"] - then["lower"]).to_numpy()[:, None]
    assert (np.abs(now.to_numpy() - then.to_numpy()) < 0.1 * width).all()
    model.save(tmp_path / "again.json")
    pd.testing.assert_frame_equal(
        jaxcure.load(tmp_path / "again.json").predict(expected["new"]), now
    )


def test_missing_numbers_of_format_2_are_still_missing():
    assert jaxcure.load(FOLDER / "categories-and-gaps.json").data.missing.sum() == 8


def test_a_run_folder_opens_and_has_nothing_left_to_do(tmp_path):
    copy = shutil.copytree(FOLDER / "run", tmp_path / "run")
    run, stored = open_run(copy / "out"), pd.read_csv(copy / "out/forecasts.csv")
    np.testing.assert_allclose(run.forecasts["median"], stored["median"])
    assert jaxcure.load(copy / "out" / run.results["model"][0]).rows_used == 30
    assert jaxcure.run(copy / "run.toml").computed == 0
