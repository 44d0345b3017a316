"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done, from 0 to 1, and a few words on the current step."""


def silent(fraction: float, step: str) -> None:
    """The default: a library prints nothing."""
