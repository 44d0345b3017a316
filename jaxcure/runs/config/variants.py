"""From `[settings]` and `[sweep]` to the checked ways in which each item is analysed."""

import math
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from jaxcure.causal import METHODS
from jaxcure.causal.api import settings_for
from jaxcure.causal.auto import REVISION
from jaxcure.data.calendars.horizon import check_level, parse_horizon
from jaxcure.errors import InputError
from jaxcure.runs.config.file import OF_A_PAIR, OF_A_TABLE, QUESTION, Config, Task
from jaxcure.runs.config.schema import did_you_mean, shown
from jaxcure.runs.execution.hosts import Function, find_function
from jaxcure.statistician.predict.columns import Columns
from jaxcure.statistician.predict.request import SEARCH_OPTIONS
from jaxcure.statistician.settings import Settings, check_settings

MAX_VARIANTS = 10_000
BESIDE_THE_SEARCH = ("kernel", "unit", "horizon", "level", "quantiles")
_SINCE_FORMAT_1 = ("outcome", "bounds", "holidays", "cycles", "forecast_drivers", "shape", "keep")
"""Left out at their defaults, so that earlier results keep their keys."""


class Variant(msgspec.Struct):
    """One point of the sweep."""

    task: Task
    seed: int
    given: dict[str, Any]
    """The settings as the config has them."""
    resolved: dict[str, Any]
    """Everything that shapes the result, defaults included."""
    swept: dict[str, Any]
    """What tells it from the other variants."""
    function: Function | None = None

    @property
    def is_batched(self) -> bool:
        """Whether many items go through one call, rather than one item a thread."""
        is_table = self.task == "complete" or self.resolved.get("all_pairs")
        return self.function is None and not self.searches and not is_table

    @property
    def searches(self) -> bool:
        return self.resolved.get("effort") is not None


def variants_of(config: Config, folder: Path) -> list[Variant]:
    """Each distinct combination. `folder` is where a user's modules are looked for first."""
    points = list(_points(config))
    has_cure = any(given.get("method") == "cure" for given in points)
    swept = list(dict.fromkeys(key for grid in config.sweep for key in grid))
    find = cache(partial(find_function, folder=folder))
    variants: dict[bytes, Variant] = {}
    for given in points:
        seed, function = given.pop("seed", config.seed), None
        if config.task == "cause":
            method = given.setdefault("method", "auto")
            if has_cure and method != "cure":  # in a sweep over methods, they are meant for CURE
                given = {key: given[key] for key in ("method", *QUESTION) if key in given}
            function = find(method) if ":" in method else None
            resolved = _resolve_cause(config, given, function)
        elif config.task == "complete":
            resolved = {"level": 0.9} | given
            check_level(resolved["level"])
        else:
            resolved = _resolve_search(config, given)
        values = resolved | given | {"seed": seed}
        labels = {key: values.get(key) for key in swept}
        variant = Variant(config.task, seed, given, resolved, labels, function)
        variants.setdefault(msgspec.json.encode([seed, resolved], order="sorted"), variant)
    return list(variants.values())


def _points(config: Config) -> Iterator[dict[str, Any]]:
    count = sum(math.prod(map(len, grid.values())) for grid in config.sweep)
    if count > MAX_VARIANTS:
        raise InputError(f"the sweep has {count:,} combinations; the limit is {MAX_VARIANTS:,}")
    for grid in config.sweep or [{}]:
        for values in product(*grid.values()):
            yield config.settings | dict(zip(grid, values, strict=True))


def _resolve_cause(
    config: Config, given: dict[str, Any], function: Function | None
) -> dict[str, Any]:
    changes = dict(given)
    method, preset = changes.pop("method"), changes.pop("preset", None)
    question = {key: changes.pop(key) for key in QUESTION if key in changes}
    if function is None and method not in METHODS:
        hint = did_you_mean(method, METHODS) or f"; choose {', '.join(METHODS)} or module:function"
        raise InputError(f"unknown method {shown(method)}{hint}")
    if method != "cure" and (preset or changes):
        raise InputError(f'the setting {next(iter(changes), "preset")} needs method = "cure"')
    _check_question(config, question)
    resolved = {"method": method, **question}
    if function is not None:
        return resolved | {"code": function.digest}
    if method == "auto":
        resolved["revision"] = REVISION
    settings = settings_for(method, preset, changes)
    return resolved | (settings.to_dict() if settings else {})


def _check_question(config: Config, question: dict[str, Any]) -> None:
    is_table = question.get("all_pairs", False)
    for key in question:
        if key != "rows" and not (config.data.files or config.data.table):
            raise InputError(f"the setting {key} needs data.files or data.table")
        if key in (OF_A_PAIR if is_table else OF_A_TABLE):
            raise InputError(f"the setting {key} needs all_pairs = {shown(not is_table)}")
    if is_table and (config.data.x or config.data.y):
        raise InputError("all_pairs uses every column, so leave out data.x and data.y")


def _resolve_search(config: Config, given: dict[str, Any]) -> dict[str, Any]:
    beside = {key: value for key, value in given.items() if key in BESIDE_THE_SEARCH}
    settings = check_settings(**{key: given[key] for key in given if key not in beside})
    if config.task == "forecast":
        if ("horizon" in given) == (config.data.holdout is not None):
            raise InputError("a forecast needs either settings.horizon or data.holdout")
        Columns.of(beside.setdefault("level", 0.95), beside.get("quantiles", ()))
        if "horizon" in given:
            parse_horizon(given["horizon"])
    if "kernel" in given:
        from jaxcure.statistician.analysis import Analysis  # kernels are JAX objects

        Analysis.of(settings, given["kernel"])
    elif not settings.search:
        raise InputError("search = false needs settings.kernel")
    resolved = msgspec.structs.asdict(settings)
    del resolved["seed"], resolved["time_limit"]
    for name in _SINCE_FORMAT_1:
        if resolved[name] == getattr(Settings(), name):
            del resolved[name]
    asks_for_search = any(name in given for name in (*SEARCH_OPTIONS, "kernel"))
    if config.task == "forecast" and settings.leaves_form_open and not asks_for_search:
        resolved["effort"] = None
    return resolved | beside
