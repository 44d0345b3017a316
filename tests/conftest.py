import os
from pathlib import Path

import jax
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The public benchmark data, which is not part of the project."""
    folder = os.environ.get("JAXCURE_DATA")
    if not folder:
        pytest.skip("set JAXCURE_DATA to the folder of benchmark data")
    return Path(folder)


@pytest.fixture
def float64():
    with jax.enable_x64(True):
        yield


@pytest.fixture(scope="session", autouse=True)
def private_compilation_cache(tmp_path_factory):
    """Commands under test share compiled programs with each other, not with the user."""
    with pytest.MonkeyPatch.context() as patch:
        if "JAXCURE_CACHE" not in os.environ:
            patch.setenv("JAXCURE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
