import inspect
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import jaxcure
from jaxcure import InputError
from jaxcure.data.simulate_paper import CAUSES
from jaxcure.runs.config import file as config
from jaxcure.runs.planning.plan import make_plan
from jaxcure.runs.planning.preview import preview

FORECAST = {"task": "forecast", "settings": {}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ouput": "x"}, "unknown key ouput; did you mean output?"),
        ({"data.flies": "x"}, "unknown key data.flies; did you mean data.files?"),
        ({"method": "anm"}, "unknown key method; it belongs under [settings]"),
        ({"data.sep": ";"}, "it belongs under [data.read]"),
        ({"data.reports": True}, "it belongs above the first [table]"),
        ({"settings.prior.nois": [0.1, 1]}, "did you mean settings.prior.noise?"),
        ({"sweep.metod": ["anm"]}, "did you mean sweep.method?"),
        ({"task": "casue"}, 'not "casue"; did you mean "cause"?'),
        ({"seed": "3"}, 'not "3"; leave out the quotes'),
        ({"seed": True}, "seed must be a whole number"),
        ({"reports": 1}, "reports must be true or false, not 1"),
        ({"output": 2024}, "put it in quotes"),
        ({"data": "pairs"}, "data must be a table"),
        ({"settings.method": ["anm", "igci"]}, "put the list under [sweep]"),
        ({"settings.method": "amn"}, 'did you mean "anm"?'),
        ({"settings.method": "absent:score"}, "No module named 'absent'"),
        ({"settings.sweeps": 100}, 'the setting sweeps needs method = "cure"'),
        ({"settings": {"method": "cure", "sweeps": 3}}, "sweeps must be a whole number of at"),
        ({"sweep.seed": [1, "a"]}, "sweep.seed must be a whole number"),
        ({"sweep.seed": []}, "sweep.seed is an empty list"),
        ({"sweep.seed": list(range(10_001))}, "the limit is 10,000"),
        ({"data.benchmark": "x"}, "not files and benchmark"),
        ({"data.by": "store"}, "data.table and data.by go together"),
        ({"data.files": "nowhere/*.csv"}, "nothing matches 'nowhere/*.csv'"),
        ({"data.files": "$NOT_SET_ANYWHERE/*.csv"}, "environment variable NOT_SET_ANYWHERE"),
        ({"data": {"simulation": {"repeats": 10**7}}}, "the limit of 1,000,000"),
        ({"data": {"simulation": {"grid": "paper", "level": 1}}}, "level is fixed by grid"),
        ({"cluster": {}}, "[cluster] needs either"),
        ({"models": True}, "models applies to"),
        (FORECAST, "needs either settings.horizon or data.holdout"),
        (FORECAST | {"settings": {"horizon": "soon"}}, "the horizon must be"),
        (FORECAST | {"settings": {"horizon": 3, "level": 95}}, "level is a probability"),
        (FORECAST | {"settings": {"time_limit": 5}}, "depend on the machine; set effort"),
        (FORECAST | {"settings": {"horizon": 3, "kernel": "SE +"}}, "kernel"),
    ],
)
def test_a_mistake_is_named_before_any_work(project, changes, message):
    project.pair(0)
    with pytest.raises(InputError) as refusal:
        jaxcure.run(project.config(), changes)
    assert message in str(refusal.value)
    assert "run.toml" in str(refusal.value)
    assert not project.out.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'task = "cause"\noutput = out\n', "line 2"),
        (b'output = "out"', "task is missing"),
        ('task = "cause"'.encode("utf-16"), "save it as UTF-8"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 1_000_001, "larger than the limit"),
    ],
    ids=["syntax", "missing", "utf-16", "nested", "large"],
)
def test_a_bad_file_is_refused(project, content, message):
    project.path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        make_plan(project.path, {})


def test_a_config_saved_on_windows_gives_the_same_plan(project):
    project.pair(0)
    clean = make_plan(project.config(), {})
    project.path.write_bytes(b"\xef\xbb\xbf" + project.path.read_bytes().replace(b"\n", b"\r\n"))
    assert make_plan(project.path, {}).jobs[0].key == clean.jobs[0].key


KEYS = "task seed device data data.x data.read data.limit data.holdout data.simulation settings"
KEYS += " settings.trim settings.prior settings.prior.noise sweep sweep.prior cluster.workers"
SCALARS = st.booleans() | st.integers() | st.floats() | st.dates() | st.text("ab/*", max_size=3)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(KEYS.split()),
    st.recursive(
        SCALARS, lambda own: st.lists(own) | st.dictionaries(st.text("xy"), own), max_leaves=3
    ),
)
def test_any_value_gives_a_plan_or_a_one_line_refusal(project, key, value):
    project.write("pairs/0.csv", "a,b\n")
    try:
        assert make_plan(project.config(method="cure"), {key: value}).jobs
    except InputError as error:
        assert "\n" not in str(error)


def test_the_schema_follows_the_functions_that_it_feeds():
    options = set(inspect.signature(jaxcure.read_table).parameters)
    options -= {"path", "labels", "like", "strict"}
    assert set(config.Reading.__struct_fields__) == options
    assert get_args(config.Cause) == CAUSES


def test_a_sweep_gives_cure_alone_its_settings(project):
    project.pair(0)
    text = '[sweep]\nmethod = ["cure", "reci"]\nsweeps = [60, 90]\nseed = [0, 1]'
    variants = make_plan(project.config(text, method=None), {}).variants
    assert [tuple(own.swept.values()) for own in variants] == [
        *[("cure", sweeps, seed) for sweeps in (60, 90) for seed in (0, 1)],
        *[("reci", None, seed) for seed in (0, 1)],
    ]


def test_several_grids_add_up_and_an_override_replaces_a_sweep(project):
    project.pair(0)
    project.config('[[sweep]]\nseed = [1, 2]\n[[sweep]]\nmethod = "igci"')
    swept = [own.swept for own in make_plan(project.path, {}).variants]
    assert swept == [
        {"seed": seed, "method": method} for seed, method in ((1, "reci"), (2, "reci"), (0, "igci"))
    ]
    assert [own.seed for own in make_plan(project.path, {"seed": 7}).variants] == [7, 7]


def test_choosing_another_method_leaves_cures_settings_behind(project):
    project.pair(0)
    project.config('preset = "paper"\n[sweep]\nsweeps = [60, 90]', method="cure")
    [variant] = make_plan(project.path, {"settings.method": "anm"}).variants
    assert variant.resolved == {"method": "anm"}


@pytest.mark.parametrize(
    ("text", "value"),
    [("a=3", 3), ("a = anm", "anm"), ("a=[1, 2]", [1, 2]), ("a=true", True), ("a=b=c", "b=c")],
)
def test_an_override_is_toml_or_else_text(text, value):
    assert config.parse_override(text) == ("a", value)


def test_a_dry_run_lists_what_is_left(project):
    project.pairs(2)
    jaxcure.run(project.config())
    project.pair(2)
    before = project.stamps(), project.table()
    text = preview(make_plan(project.path, {}))
    assert "pairs/2.csv" in text
    assert "1 result to compute, 2 already finished" in text
    assert "Estimated time" in text
    assert (project.stamps(), project.table()) == before


def test_refusals_and_dry_runs_do_not_import_jax(project):
    project.pair(0)
    project.config(method="cure")
    program = """
import sys
from jaxcure.cli.app import main
command = ["jaxcure", "run", sys.argv[1]]
for extra in (["--set", "settings.sweps=1"], ["--dry-run"]):
    sys.argv = command + extra
    try:
        main()
    except SystemExit as end:
        print("status", end.code or 0)
print("jax" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program, project.path], capture_output=True, text=True
    )
    lines = done.stdout.splitlines()
    assert (lines[0], *lines[-2:]) == ("status 2", "status 0", "False")
    assert done.stderr.count("\n") == 1
    assert "did you mean settings.sweeps?" in done.stderr
    assert not project.out.exists()
