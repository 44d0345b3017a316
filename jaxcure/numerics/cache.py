"""The compilation cache on disk. Only the command line and workers turn it on."""

import os
import sys
import warnings
from pathlib import Path

import platformdirs


def enable_compilation_cache() -> None:
    """Keep compiled programs between runs, in `JAXCURE_CACHE` or the user's cache folder.

    Whoever can write to the cache can run code, so a folder that others can write to is not used.
    """
    if (named := os.environ.get("JAXCURE_CACHE")) == "off":
        return
    folder = Path(named or platformdirs.user_cache_dir("jaxcure"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        return
    if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        return
    # A damaged or unwritable entry only costs a compilation.
    warnings.filterwarnings("ignore", message="Error .* persistent compilation cache")
    _configure("jax_compilation_cache_dir", str(folder))
    _configure("jax_persistent_cache_min_compile_time_secs", 0.0)


def _configure(option: str, value: object) -> None:
    """JAX reads the environment as it loads, so work that needs no JAX need not import it."""
    if "jax" in sys.modules:
        sys.modules["jax"].config.update(option, value)
    else:
        os.environ[option.upper()] = str(value)
