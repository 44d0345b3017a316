"""A config file: its keys, and reading it. docs/runs.md describes each key."""

import os
import re
import tomllib
from collections.abc import Mapping
from copy import deepcopy
from datetime import date
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from jaxcure.causal import settings as cure
from jaxcure.causal.study import Rows
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.runs.config.schema import Schema, checked, schema_of
from jaxcure.statistician import settings as search

MAX_CONFIG_BYTES = 1_000_000
SOURCES = ("files", "table", "benchmark", "simulation")
_CHOOSING = ("x", "y", "since", "until")

T = TypeVar("T")
Task = Literal["cause", "explain", "forecast", "complete"]
Count = Annotated[int, Meta(ge=1, description="from 1 up")]
Seed = Annotated[int, Meta(ge=0, lt=2**32, description="from 0 to 4,294,967,295")]
Size = Annotated[float, Meta(ge=0, le=1e6, description="from 0 to 1,000,000")]
Noise = Literal["sub-gaussian", "gaussian", "super-gaussian"]
Cause = Literal["uniform", Noise]
Names = str | int | list[str | int]
OF_A_PAIR: Schema = {"given": Names, "others": bool}
OF_A_TABLE: Schema = {
    **{"columns": Names, "around": Names, "before": str | int | list[Names]},
    "false_discovery_rate": Annotated[float, Meta(gt=0, le=1, description="above 0, up to 1")],
}
QUESTION: Schema = {"all_pairs": bool, "cluster": Names, "rows": Rows} | OF_A_PAIR | OF_A_TABLE
"""The settings of the cause task that say what is asked, whatever the method."""


class Simulation(Struct):
    grid: Literal["paper"] | None = None
    cubic: Size | list[Size] | None = None
    cause: Cause | list[Cause] | None = None
    noise: Noise | list[Noise] | None = None
    level: Size | list[Size] | None = None
    frequency: Size | list[Size] | None = None
    repeats: Count = 10
    rows: Annotated[int, Meta(ge=10, le=10**6, description="from 10 to 1,000,000")] = 200
    seed: Seed = 0


class Reading(Struct):
    """The options of `read_table`."""

    sep: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    missing: str | float | list[str | float] | None = None
    real: list[float] | None = None
    header: Annotated[int, Meta(ge=0, description="from 0 up")] | None = None
    sheet: str | None = None
    encoding: str | None = None
    zone: str | None = None


class Data(Struct):
    files: str | list[str] | None = None
    table: str | None = None
    benchmark: str | list[str] | None = None
    simulation: Simulation | None = None
    x: str | int | list[str | int] | None = None
    y: str | int | None = None
    by: str | int | list[str | int] | None = None
    since: str | int | float | None = None
    until: str | int | float | None = None
    holdout: Count | str | None = None
    limit: Count | None = None
    read: Reading | None = None


class Cluster(Struct):
    address: str | None = None
    workers: (
        Annotated[int, Meta(ge=1, le=512, description="from 1 to 512")] | Literal["gpus"] | None
    ) = None


class Config(Struct, kw_only=True):
    task: Task
    output: str
    seed: Seed = 0
    device: Literal["auto", "cpu", "gpu"] = "auto"
    reports: bool = False
    models: bool = False
    data: Data
    settings: dict[str, Any] = field(default_factory=dict)
    sweep: list[dict[str, list[Any]]] = field(default_factory=list)
    cluster: Cluster | None = None


def load_config(path: PathLike, overrides: Mapping[str, Any]) -> Config:
    """Read and check a config. `overrides` maps dotted keys to values that replace the file's."""
    raw = _read_toml(Path(path))
    method = overrides.get("settings.method", overrides.get("sweep.method", "cure"))
    if "cure" not in as_list(method):  # the file's settings for CURE go with it
        _drop(raw, ["preset", *schema_of(cure.Settings)], raw.get("settings"))
    for key, value in overrides.items():
        _override(raw, key, os.fspath(value) if isinstance(value, os.PathLike) else deepcopy(value))
    config = _typed(raw)
    _check_data(config.task, config.data)
    if config.models and config.task not in ("explain", "forecast"):
        raise InputError("models applies to the explain and forecast tasks; leave it out")
    if config.cluster and (config.cluster.address is None) == (config.cluster.workers is None):
        raise InputError('[cluster] needs either address = "tcp://HOST:PORT" or workers = N')
    return config


def parse_override(text: str) -> tuple[str, Any]:
    """`KEY=VALUE` from the command line. A value that is not TOML is text."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, such as settings.method=anm, not {text!r}")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return key, value


def expanded(path: str) -> str:
    """A path from a config with `~` and `$NAME` filled in."""
    for name in re.findall(r"^\$\{?(\w+)", path):
        if name not in os.environ:
            raise InputError(f"the path {path!r} needs the environment variable {name}; set it")
    if not path or "\0" in path:
        raise InputError(f"{path!r} is not a path")
    return os.path.expanduser(os.path.expandvars(path))  # noqa: PTH111 (patterns stay text)


def as_list(value: T | list[T] | None) -> list[T]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_CONFIG_BYTES:,} bytes")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError("it is not UTF-8 text, as TOML must be; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"it is not valid TOML: {error}") from error


def _override(raw: dict[str, Any], key: str, value: Any) -> None:
    *tables, last = key.split(".")
    if key == "seed" or tables == ["settings"]:  # one value replaces a sweep over several
        _drop(raw, [last])
    for name in tables:
        raw = raw.setdefault(name, {})
        if not isinstance(raw, dict):
            raise InputError(f"cannot set {key}: {name} is not a single table")
    raw[last] = value


def _drop(raw: dict[str, Any], keys: list[str], *tables: Any) -> None:
    """Remove these keys from the sweep and from any further tables."""
    for table, key in product([*as_list(raw.get("sweep")), *tables], keys):
        if isinstance(table, dict):
            table.pop(key, None)


def _typed(raw: dict[str, Any]) -> Config:
    grids = as_list(raw.pop("sweep", None))
    if "task" not in raw:  # it may be misspelt
        checked(raw, dict.fromkeys(Config.__struct_fields__, Any), "", {})
        raise InputError('task is missing; add task = "cause", "explain", "forecast" or "complete"')
    settings = _settings_schema(checked(raw["task"], Task, "task", {}))
    whole = schema_of(Config) | {"settings": settings, "sweep": {}}
    for table in (raw, raw.get("settings"), *grids):
        if isinstance(table, dict) and "time_limit" in table:
            raise InputError("time_limit would make results depend on the machine; set effort")
    if isinstance(data := raw.get("data"), dict):
        data |= {key: str(value) for key, value in data.items() if isinstance(value, date)}

    known = checked(raw, whole, "", whole)
    for key, example in {"output": 'output = "out"', "data": "a [data] table"}.items():
        if key not in known:
            raise InputError(f"{key} is missing; add {example}")
    sweep = [_grid(grid, settings | {"seed": Seed}, whole) for grid in grids]
    return msgspec.convert(known | {"sweep": sweep}, Config)


def _settings_schema(task: Task) -> Schema:
    if task == "cause":
        method = {"method": str, "preset": Literal[tuple(cure.PRESETS)]}
        return method | QUESTION | schema_of(cure.Settings)
    if task == "complete":
        return {"level": float}
    explain = schema_of(search.Settings) | {"kernel": str, "unit": str}
    explain |= {"bounds": tuple[float, float], "cycles": float | str | list[float | str]}
    explain |= {"holidays": str | dict[str, Any], "keep": str | list[str]}
    del explain["seed"], explain["time_limit"]
    return (
        explain
        if task == "explain"
        else explain
        | {"horizon": int | str, "level": float | list[float], "quantiles": list[float]}
    )


def _grid(grid: Any, schema: Schema, whole: Schema) -> dict[str, list[Any]]:
    checked(grid, dict.fromkeys(schema, Any), "sweep", whole)
    if empty := [key for key, values in grid.items() if values == []]:
        raise InputError(f"sweep.{empty[0]} is an empty list; give it a value or leave it out")
    return {
        key: [checked(value, schema[key], f"sweep.{key}", whole) for value in as_list(values)]
        for key, values in grid.items()
    }


def _check_data(task: Task, data: Data) -> None:
    given = [key for key, value in msgspec.structs.asdict(data).items() if value not in (None, [])]
    sources = [key for key in SOURCES if key in given]
    if len(sources) != 1:
        found = f", not {' and '.join(sources)}" if sources else ""
        raise InputError(f"[data] needs one of {', '.join(SOURCES)}{found}")
    if sources[0] in ("benchmark", "simulation"):
        if task != "cause":
            raise InputError(f'data.{sources[0]} gives pairs, so it needs task = "cause"')
        if spare := [key for key in given if key not in (*sources, "limit")]:
            raise InputError(f"data.{spare[0]} does not apply to data.{sources[0]}; leave it out")
    if ("by" in given) != ("table" in given):
        raise InputError("data.table and data.by go together: a long table and what splits it")
    if data.holdout is not None and task != "forecast":
        raise InputError('data.holdout needs task = "forecast"')
    if task == "complete" and (spare := [key for key in given if key in _CHOOSING]):
        raise InputError(f"the complete task uses the whole table, so leave out data.{spare[0]}")
    if task == "cause" and len(as_list(data.x)) > 1:
        raise InputError("data.x must be one column for the cause task")
