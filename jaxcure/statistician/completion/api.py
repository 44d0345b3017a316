"""`complete`: model each column, draw the gaps, and say what was found."""

from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.arrays import as_frame
from jaxcure.data.calendars.horizon import check_level
from jaxcure.progress import Progress, silent
from jaxcure.statistician.completion.conditionals import Target
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.completion.findings import finding_of, unmodelled
from jaxcure.statistician.completion.fitting import QUICK, each_column, fit_chains
from jaxcure.statistician.completion.neighbours import Timeline
from jaxcure.statistician.completion.result import Completion
from jaxcure.statistician.completion.surprises import surprises
from jaxcure.statistician.settings import check_settings


def complete(
    table: Any, level: float = 0.9, seed: int = 0, *, progress: Progress = silent
) -> Completion:
    """Fill the missing cells of a table, each with an interval or a probability.

    Args:
        table: Numbers, categories and dates. It is not changed.
        level: The probability of the intervals.
        seed: The same seed gives the same result.
    """
    check_level(level)
    rng = np.random.default_rng(check_settings(seed=seed).seed)
    original = table if isinstance(table, pd.DataFrame) else as_frame(table, "x")
    sheet = Sheet.of(original)
    timeline = Timeline.of(sheet)
    keys = [timeline.time, *timeline.groups] if timeline else []
    columns = [c for c in sheet.modelled if c not in keys or np.isnan(sheet.x[:, c]).any()]
    chains = fit_chains(sheet, [Target.of(sheet, c, timeline, rng) for c in columns], rng, progress)
    fills = chains.fills(level, rng)
    fitted = list(chains.conditionals.values())
    results = each_column(lambda own: finding_of(sheet, own, QUICK), fitted, progress, 0.9, 1.0)
    found = dict(zip(chains.conditionals, results, strict=True))
    findings = [found.get(c) or unmodelled(sheet, c) for c in range(len(sheet.fields))]
    odd = surprises(sheet, fitted, chains.relations, chains.start, is_final=True)
    return Completion(original.copy(), sheet, chains, fills, findings, odd, timeline, level, seed)
