"""Resuming, refusing, and the stored format."""

import csv
import io
import json

import filelock
import pytest

import jaxcure
from jaxcure import InputError
from jaxcure.runs import open_run
from jaxcure.runs.planning.plan import make_plan


@pytest.fixture
def finished(project):
    project.pairs(3)
    jaxcure.run(project.config())
    return project


def test_running_again_computes_nothing(finished):
    before = finished.stamps(), finished.table()
    assert jaxcure.run(finished.path).computed == 0
    assert (finished.stamps(), finished.table()) == before


def test_the_folder_records_the_config_versions_and_device(finished):
    manifest = json.loads((finished.out / "run.json").read_text())
    assert (manifest["version"], manifest["config"]["device"]) == (1, "auto")
    assert manifest["variants"][0]["settings"] == {"method": "reci"}
    [start] = manifest["starts"]
    assert start["versions"]["jaxcure"] == jaxcure.__version__
    assert {record.device for _, record in open_run(finished.out).records()} == {start["device"]}


def test_a_run_can_grow(finished):
    before = finished.stamps()
    finished.pair(3)
    assert jaxcure.run(finished.path, {"sweep.seed": [0, 1]}).computed == 5
    assert before.items() < finished.stamps().items()
    assert not (finished.out / "earlier").exists()


def test_changed_data_is_computed_again_and_the_earlier_table_kept(finished):
    before = finished.table()
    finished.pair(1, rows=50)
    run = jaxcure.run(finished.path)
    assert (run.computed, list(run.results.rows_used)) == (1, [30, 50, 32])
    assert (finished.out / "earlier/1/results.csv").read_text() == before


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"settings.method": "igci"}, 'settings.method was "reci" and is now "igci"'),
        ({"seed": 1}, "seed was 0 and is now 1"),
        ({"data.x": "b"}, 'data.x was not set and is now "b"'),
        ({"data.limit": 1}, "data.limit was not set"),
    ],
)
def test_other_settings_cannot_take_the_folder(finished, changes, difference):
    before = {path: path.read_bytes() for path in finished.out.rglob("*.*")}
    with pytest.raises(InputError, match=difference):
        jaxcure.run(finished.path, changes)
    assert {path: path.read_bytes() for path in finished.out.rglob("*.*")} == before


def test_a_folder_with_someone_elses_results_is_refused(project):
    project.pair(0)
    project.write("out/results.csv", "mine")
    with pytest.raises(InputError, match="is not a run folder"):
        jaxcure.run(project.config())
    assert project.table() == "mine"


def test_two_runs_cannot_share_a_folder(project):
    project.pair(0)
    refusals = []

    def intrude(fraction, step):
        with pytest.raises(InputError, match="another run is using") as refusal:
            jaxcure.run(project.path)
        refusals.append(refusal)

    assert jaxcure.run(project.config(), progress=intrude).computed == 1
    assert refusals


def test_a_lock_that_outlives_its_run_says_what_to_delete(project, monkeypatch):
    project.pair(0)
    monkeypatch.setattr(filelock, "FileLock", filelock.SoftFileLock)  # as without flock
    lock = project.write("out/.lock", "")
    with pytest.raises(InputError, match=r"If that run was killed, delete .*\.lock"):
        jaxcure.run(project.config())
    lock.unlink()
    assert jaxcure.run(project.path).computed == 1


def test_a_run_neither_deletes_nor_replaces_the_users_files(finished):
    own = [finished.write(f"out/{name}", "mine") for name in ("index.html", "forecasts.csv")]
    jaxcure.run(finished.path)
    finished.pair(1, rows=50)
    jaxcure.run(finished.path)
    with pytest.raises(InputError, match=r"index\.html that no run wrote"):
        jaxcure.run(finished.path, {"reports": True})
    with pytest.raises(InputError, match="a file that this run writes"):
        jaxcure.run(finished.path, {"data": {"table": "out/results.csv", "by": "item"}})
    assert [file.read_text() for file in own] == ["mine", "mine"]


def test_a_run_does_not_read_its_own_tables(project):
    project.pairs(2)
    changes = {"data.files": "**/*.csv", "output": "."}
    jaxcure.run(project.config(), changes)
    assert len(jaxcure.run(project.path, changes).results) == 2


def test_a_file_that_changes_during_the_run_is_not_stored_as_the_old_one(project):
    project.pair(0)
    [job] = make_plan(project.config(), {}).jobs
    project.pair(0, rows=40)
    with pytest.raises(InputError, match="changed during the run"):
        job.item.load()


def test_a_damaged_result_is_computed_again(finished):
    before, file = finished.table(), next((finished.out / "items").iterdir())
    file.write_bytes(file.read_bytes()[:40])
    assert jaxcure.run(finished.path).computed == 1
    assert finished.table() == before


def test_reports_have_an_index_and_names_stay_text(project):
    name = "=cmd|<script>alert(1)"
    project.write("long.csv", project.pair(0).assign(lab=name).to_csv(index=False))
    changes = {"data": {"table": "long.csv", "by": "lab"}}
    before = jaxcure.run(project.config(), changes).results
    [row] = jaxcure.run(project.path, changes | {"reports": True}).results.itertuples()
    assert (row.item, row.status, row.score) == (name, "done", before.score[0])
    assert "<html" in (project.out / row.report).read_text("utf-8")
    page = (project.out / "index.html").read_text("utf-8")
    assert f'<a href="{row.report}">=cmd|&lt;script&gt;' in page
    assert "<script" not in page
    assert next(csv.DictReader(io.StringIO(project.table())))["item"] == f"'{name}"


def test_a_report_that_fails_keeps_its_result(project, monkeypatch):
    project.pair(0)
    monkeypatch.setattr("jaxcure.report.write_report", lambda *given: 1 / 0)
    [row] = jaxcure.run(project.config(top="reports = true")).results.itertuples()
    assert (row.rows_used, row.status) == (30, "failed")
    assert row.error.startswith("cannot write its report: ZeroDivisionError")


VERSION_1 = {
    "run.json": """{"format": "jaxcure-run", "version": 1,
        "config": {"task": "cause", "output": "out", "seed": 0, "device": "auto", "reports": false,
            "models": false, "data": {"files": "pairs/*.csv"}, "settings": {"method": "reci"},
            "sweep": [], "cluster": null},
        "variants": [{"seed": 0, "settings": {"method": "reci"}, "swept": {}}],
        "starts": [{"time": "2027-01-02T09:00:00+00:00", "device": "CPU, 2 cores",
            "versions": {"jaxcure": "0.1.0"}}],
        "items": [{"key": "378f1fea1e748429178ea883", "name": "pairs/a.csv"},
            {"key": "d7f6d2f53125e49db42ad649", "name": "pairs/b.csv"},
            {"key": "01db65084fd356c7a61cefd3", "name": "pairs/c.csv"}]}""",
    "items/378f1fea1e748429178ea883.json": """{"result": {"direction": "x->y", "score": 0.125,
        "probability": null, "reason": "As stored.", "x_name": "a", "y_name": "b", "rows_used": 12,
        "rows_dropped": 0, "method": "reci", "seed": 1, "settings": {}, "checks": {},
        "evidence": [{"method": "reci", "score": 0.125, "details": {}, "log_odds": null}]},
        "notes": ["a note"], "seconds": 0.002, "device": "CPU, 2 cores"}""",
    "items/d7f6d2f53125e49db42ad649.json": '{"error": "it went wrong"}',
}


@pytest.fixture
def version_1(project):
    for name, text in VERSION_1.items():
        project.write(f"out/{name}", text)
    for name in "abc":
        project.write(
            f"pairs/{name}.csv", "a,b\n" + "".join(f"{n * n},{n**3}\n" for n in range(12))
        )
    project.config()
    return project


def test_a_version_1_folder_opens_and_resumes(version_1):
    run = open_run(version_1.out)
    assert list(run.results.status) == ["done", "failed", "pending"]
    assert run.failures == [("pairs/b.csv", "it went wrong")]
    resumed = jaxcure.run(version_1.path)
    assert resumed.computed == 2
    assert (resumed.results.score[0], resumed.results.notes[0]) == (0.125, "a note")
    assert resumed.results.seed[1] == 3952549999


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "from a newer jaxcure"),
        ("jaxcure-run", "other", "not from a jaxcure run"),
        ('"items"', "", "damaged"),
        ('"key": "', '"key": "../', "damaged"),
    ],
)
def test_an_unknown_or_damaged_folder_is_left_alone(version_1, old, new, message):
    text = VERSION_1["run.json"].replace(old, new)
    manifest = version_1.write("out/run.json", text)
    written = manifest.read_text()
    with pytest.raises(InputError, match=message):
        jaxcure.run(version_1.path)
    assert manifest.read_text() == written
