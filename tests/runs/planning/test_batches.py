import itertools

import jax
import pytest

import jaxcure
from jaxcure.causal.methods.rivals import anm
from jaxcure.runs.execution import compute
from jaxcure.runs.execution.devices import Device
from jaxcure.runs.planning import items, reader
from jaxcure.runs.planning.batches import batch_size, batches_of
from jaxcure.runs.planning.plan import make_plan

CPU = Device("CPU", 2)


def gpu(gibibytes):
    return Device("GPU", 16, gibibytes * 2**30)


def simulated(project, **settings):
    return make_plan(
        project.config(), {"data": {"simulation": {"grid": "paper"}}, "settings": settings}
    )


def test_a_gpu_is_filled_but_not_overfilled(project, float64):
    [variant] = simulated(project, method="anm").variants
    pairs = batch_size(variant, 500, gpu(1), False)
    both_ways = [jax.ShapeDtypeStruct((2 * pairs, 500), float)] * 3
    needed = jax.jit(jax.vmap(anm.price)).lower(*both_ways).compile().memory_analysis()
    assert 2**30 / 20 < needed.temp_size_in_bytes < 2**30
    assert batch_size(variant, 500, gpu(8), False) > pairs


def test_every_job_is_batched_once_with_items_of_like_size(project, monkeypatch):
    for number, rows in enumerate([20, 900, 21, 901, 22, 902, 23, 903]):
        project.pair(number, rows)
    plan = make_plan(project.config('[sweep]\nmethod = ["reci", "igci"]'), {})
    reads, read = [], items.read
    monkeypatch.setattr(items, "read", lambda *given: reads.append(given) or read(*given))
    made = list(batches_of(plan, plan.jobs, CPU, workers=2))
    assert sorted(work.key for own in made for work in own.works) == sorted(
        j.key for j in plan.jobs
    )
    assert [{len(work.sample.table) // 100 for work in own.works} for own in made] == [
        {9},
        {9},
        {0},
        {0},
    ]
    assert len(reads) == 8


def test_data_is_loaded_only_just_ahead_of_its_use(project, monkeypatch):
    drawn, draw = [], items.simulate_setting
    monkeypatch.setattr(items, "simulate_setting", lambda *given: drawn.append(1) or draw(*given))
    plan = simulated(project, method="reci")
    made = batches_of(plan, plan.jobs, CPU)
    size = len(next(made).works)
    made.close()
    assert len(drawn) <= 2 * size < 300


@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("RESOURCE_EXHAUSTED: Out of memory")]
)
def test_a_batch_that_runs_out_of_memory_is_split(project, twin, monkeypatch, error):
    project.pairs(7), twin.pairs(7)
    jaxcure.run(twin.config())
    solve, sizes = compute.solve, []

    def cramped(variant, works, *rest):
        sizes.append(len(works))
        if len(works) > 2:
            raise error
        return solve(variant, works, *rest)

    monkeypatch.setattr(compute, "solve", cramped)
    jaxcure.run(project.config())
    assert sizes == [7, 3, 1, 2, 4, 2, 2]
    assert project.table() == twin.table()


def test_a_job_that_lacks_memory_beside_others_is_tried_alone(project, monkeypatch):
    project.pairs(3)
    solve, calls = compute.solve, itertools.count()

    def cramped(*given):
        if next(calls) == 0:
            raise MemoryError
        return solve(*given)

    monkeypatch.setattr(compute, "solve", cramped)
    project.write("own.py", "def score(x, y): return x.std()")
    assert jaxcure.run(project.config(method="own:score")).computed == 3


def test_reading_in_other_processes_changes_nothing(project, twin, monkeypatch):
    for own in (project, twin):
        own.pairs(3)
        own.write("pairs/words.csv", "a,b\n" + "some,thing\n" * 20)
    jaxcure.run(twin.config())
    monkeypatch.setattr(reader, "reader_count", lambda files: 2)
    monkeypatch.setattr(items, "read", None)  # in this process only
    assert jaxcure.run(project.config()).computed == 3
    assert project.table().splitlines()[:4] == twin.table().splitlines()[:4]
    assert project.table().count(",failed,") == 1
