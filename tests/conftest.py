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
