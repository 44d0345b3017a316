"""All the work that a config asks for, checked, before any of it is done."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.runs.config.file import Config, expanded, load_config
from jaxcure.runs.config.variants import Variant, variants_of
from jaxcure.runs.folder.layout import extras_of
from jaxcure.runs.planning.items import Item, check_job_count, fingerprint, items_of


class Job(NamedTuple):
    """One item under one variant: a row of the results."""

    key: str
    """Names its stored result. It changes with anything that would change the result."""
    item: Item
    variant: int
    seed: int


@dataclass(frozen=True)
class Plan:
    config: Config
    output: Path
    variants: list[Variant]
    jobs: list[Job]
    notes: list[str]

    @property
    def extras(self) -> list[str]:
        """The files that each job writes besides its result."""
        return extras_of(self.config.task, self.config.reports, self.config.models)


def make_plan(path: PathLike, overrides: Mapping[str, Any]) -> Plan:
    """Read a config and list its jobs. Nothing is written."""
    folder = Path(path).absolute().parent
    try:
        config = load_config(path, overrides)
        output = folder / expanded(config.output)
        variants = variants_of(config, folder)
        items, notes = items_of(config, folder, output)
        check_job_count(len(items) * len(variants))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    jobs = [_job(item, number, own) for item in items for number, own in enumerate(variants)]
    return Plan(config, output, variants, jobs, notes)


def _job(item: Item, number: int, variant: Variant) -> Job:
    seed = int(fingerprint(variant.seed, item.identity)[:8], 16)
    key = fingerprint(variant.task, variant.resolved, variant.seed, item.name, item.digest)
    return Job(key, item, number, seed)
