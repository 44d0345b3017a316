"""Tables: from files and arrays to typed, chosen columns. Nothing here imports JAX."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jaxcure.data.reading.table import read_table

__all__ = ["read_table"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `jaxcure.data.limits` does not import pandas.
    if name == "read_table":
        from jaxcure.data.reading.table import read_table

        return read_table
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
