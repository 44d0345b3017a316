"""A process that is forked after JAX has started lacks JAX's threads, and would wait for ever."""

import os
from functools import cache

from jaxcure.errors import InputError


def refuse_if_forked() -> None:
    """Call before compiled work."""
    if _first_to_compute() != os.getpid():
        raise InputError(
            "this process was forked after JAX had started, so JAX would hang; start workers "
            'with multiprocessing.get_context("spawn"), or before the first analysis'
        )


@cache
def _first_to_compute() -> int:
    return os.getpid()
