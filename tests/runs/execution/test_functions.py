"""Methods given as `module:function`."""

import shutil
from contextlib import closing

import pytest

import jaxcure
from jaxcure.runs.execution.hosts import Hosts, find_function


def test_a_function_that_raises_exits_or_crashes_fails_only_its_item(project):
    tables = project.pairs(6)
    project.write(
        "own.py",
        """
        import os, signal, sys

        def score(x, y):
            print("printing is harmless")
            match len(x):
                case 31: raise KeyError("no luck")
                case 32: sys.exit(3)
                case 33: os.kill(os.getpid(), signal.SIGKILL)
                case 34: return "yes"
            return x.std() - y.std()
        """,
    )
    results = jaxcure.run(project.config(method="own:score")).results
    assert list(results.status) == ["done", *["failed"] * 4, "done"]
    assert results.score[5] == pytest.approx(tables[5].a.std(ddof=0) - tables[5].b.std(ddof=0))
    assert results.method[5] == "own:score"
    causes = ["KeyError: 'no luck'", "exit status 3", "Killed", "one finite number"]
    assert all(cause in error for cause, error in zip(causes, results.error[1:], strict=False))


def test_editing_a_module_that_the_function_imports_computes_again(project):
    project.pairs(1)
    project.write("own.py", "from kit.sign import SIGN\ndef score(x, y): return SIGN * x.std()")
    project.write("kit/sign.py", "SIGN = +1")
    first = jaxcure.run(project.config(method="own:score")).results
    project.write("kit/sign.py", "SIGN = -1")
    assert jaxcure.run(project.path).results.score[0] == -first.score[0] != 0


def test_a_function_travels_with_its_code_and_is_seeded(project):
    project.write(
        "own.py", "import numpy, shift\ndef draw(): return shift.BY + numpy.random.rand()"
    )
    project.write("shift.py", "BY = 10")
    function = find_function("own:draw", project.folder)
    shutil.rmtree(project.folder)
    with closing(Hosts()) as hosts:
        first, other, again = (hosts.call(function, seed) for seed in (1, 2, 1))
    assert 10 < first == again != other
