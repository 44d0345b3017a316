"""Batch runs: config, plan, batches, a run folder. Importing this does not import JAX."""

from jaxcure.runs.driver import run
from jaxcure.runs.folder.run import Run, open_run

__all__ = ["Run", "open_run", "run"]
