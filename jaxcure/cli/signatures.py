"""Sharing options between commands. Typer reads a command's options from its signature."""

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature, signature
from typing import Any

Command = Callable[..., None]


def add_options(command: Command, options: Iterable[Parameter]) -> Command:
    """Show `options` in place of the command's `**keywords`, which is where they arrive."""
    own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    command.__signature__ = Signature([*own, *options])  # type: ignore[attr-defined]
    return command


def with_options_of(function: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command the keyword-only parameters of `function` as options."""
    options = [p for p in signature(function).parameters.values() if p.kind == p.KEYWORD_ONLY]
    return lambda command: add_options(command, options)
