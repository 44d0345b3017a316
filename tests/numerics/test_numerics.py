import os
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcure.numerics.batching import bucket, in_threads, map_batched, map_vectorised
from jaxcure.numerics.cache import enable_compilation_cache
from jaxcure.numerics.optimise import NEWTON, descend, minimise, start_descent


def rosenbrock(p):
    return jnp.sum(100 * (p[1:] - p[:-1] ** 2) ** 2 + (1 - p[:-1]) ** 2)


def test_minimises_freely_and_in_a_box(float64):
    start = jnp.array([-1.2, 1.0])
    np.testing.assert_allclose(minimise(rosenbrock, start, 300).position, [1, 1], atol=1e-2)
    boxed = minimise(rosenbrock, start, 300, upper=jnp.array([0.5, 2.0]))
    np.testing.assert_allclose(boxed.position, [0.5, 0.25], atol=1e-2)


def test_resuming_equals_running_on(float64):
    run = jax.jit(lambda state, steps: descend(jax.value_and_grad(rosenbrock), state, steps))
    start = start_descent(jnp.array([-1.2, 1.0]))
    np.testing.assert_array_equal(run(run(start, 7), 8).position, run(start, 15).position)


def test_backs_away_from_nan_and_gives_up_on_a_nan_start():
    solve = jax.jit(lambda start: minimise(lambda p: jnp.sum(5 * p - jnp.log(p)), start))
    assert solve(jnp.array([0.9])).position[0] == pytest.approx(0.2, abs=1e-2)
    assert solve(jnp.array([-1.0])).value == np.inf


@given(st.integers(1, 10**6))
def test_buckets_waste_little(size):
    assert size <= bucket(size) <= max(size + 32, 1.25 * size)


def test_threads_and_vmap_agree_in_float64():
    def total(values):
        return {"sum": values.sum()}

    items = [(np.full(3, 1 + i * 1e-12),) for i in range(7)]
    expected = [values.sum() for (values,) in items]
    for results in (map_batched(total, items), map_vectorised(total, items, batch=4)):
        np.testing.assert_allclose([each["sum"] for each in results], expected, rtol=1e-15)
    assert not jax.config.jax_enable_x64


def test_nested_threads_keep_order_and_pass_errors_on():
    nested = in_threads(lambda i: list(in_threads(lambda j: i * j, range(3))), range(3))
    assert list(nested) == [[0, 0, 0], [0, 1, 2], [0, 2, 4]]
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda i: 1 / i, range(3)))


@pytest.mark.parametrize(("mode", "used"), [(0o700, True), (0o777, False)])
@pytest.mark.parametrize("before", ["", "import jax;"])
def test_cache_is_used_only_where_others_cannot_write(tmp_path, mode, used, before):
    tmp_path.chmod(mode)
    code = (
        f"{before}from jaxcure.numerics.cache import enable_compilation_cache as enable;"
        "enable(); import jax; jax.jit(lambda x: x + 1)(1)"
    )
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"JAXCURE_CACHE": str(tmp_path)}, check=True
    )
    assert any(tmp_path.iterdir()) == used


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux")
def test_old_programs_are_dropped_before_memory_maps_run_out():
    def maps_after(sizes):
        for size in sizes:
            assert next(map_batched(jax.numpy.sum, [(np.ones(size),)])) == size
        return len(Path("/proc/self/maps").read_text().splitlines())

    full = maps_after(range(2, 50))
    assert maps_after(range(50, 110)) < full + 60


def test_the_cache_can_be_turned_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JAXCURE_CACHE", "off")
    before = jax.config.jax_compilation_cache_dir
    enable_compilation_cache()
    assert jax.config.jax_compilation_cache_dir == before
    assert not list(tmp_path.iterdir())


def test_newton_reaches_a_bounded_optimum_of_an_ill_conditioned_bowl_in_few_steps(float64):
    matrix = np.array([[1e4, 99.0, 0], [99.0, 1.0, 0], [0, 0, 50.0]]) * 100
    target = np.array([0.3, -0.5, 2.0])

    def objective(position):
        gap = position - target
        return gap @ matrix @ gap / 2, matrix @ gap, jax.numpy.asarray(matrix)

    start = start_descent(jax.numpy.zeros(3), NEWTON)
    found = descend(objective, start, 14, -1.0, 1.0, 1e-9, NEWTON)
    assert found.converged and found.promise < 1e-8
    np.testing.assert_allclose(found.position, [0.3, -0.5, 1.0], atol=1e-4)
