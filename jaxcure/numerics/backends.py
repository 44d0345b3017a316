"""Telling why JAX could not start, without importing it."""

import os
import traceback


def backend_failure(error: BaseException) -> str | None:
    """The cause in one line, if this error comes from JAX starting its backends."""
    frames = traceback.extract_tb(error.__traceback__)
    if not any(frame.name == "backends" and "jax" in frame.filename for frame in frames):
        return None
    # JAX says nothing when it has passed over every platform that it was allowed.
    cause = str(error) or f"it found no device for JAX_PLATFORMS={os.environ.get('JAX_PLATFORMS')}"
    return f"JAX could not start: {cause}"
