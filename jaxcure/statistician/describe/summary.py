"""A model as a few lines for a terminal."""

import textwrap
from typing import TYPE_CHECKING

from jaxcure.statistician.describe.unclear import effect_rows, unclear_notes
from jaxcure.statistician.inputs.axes import listed, significant
from jaxcure.statistician.outliers import LONGEST_JUMP

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model
    from jaxcure.statistician.searched import SearchedModel

_WIDTH = 96
_SURE = 0.9
_INPUTS_NAMED = _OUTLIERS_NAMED = 8
_EFFECTS_NAMED = 12


def summarise(model: "Model") -> str:
    names = [axis.name for axis in model.data.axes]
    inputs = listed(names) if len(names) <= _INPUTS_NAMED else f"{len(names)} inputs"
    lines = [f"{model.data.y_name} against {inputs}, {model.rows_used:,} rows", ""]
    if effects := model.known_effects:
        lines += [
            textwrap.fill(each.text, _WIDTH, initial_indent="  - ", subsequent_indent="    ")
            for each in effects[:_EFFECTS_NAMED]
        ]
        lines += [f"  - {len(effects) - _EFFECTS_NAMED} smaller effects."] * (
            len(effects) > _EFFECTS_NAMED
        )
        lines += ["", "Apart from these:"]
    for number, component in enumerate(model.components, 1):
        text = component.text
        if component.inputs and component.kind != "noise":
            is_open = component.kind in ("cycle", "trend") and component.agreement < _SURE
            votes = f"; {component.agreement:.0%} sure" * (is_open and not component.changes)
            text += f" [explains {max(component.explained, 0):.1%}{votes}]"
        lines.append(
            textwrap.fill(text, _WIDTH, initial_indent=f"{number:2}. ", subsequent_indent="    ")
        )
    if rows := effect_rows(model):
        subject = model.voices[0].subject if len(model.voices) == 1 else "a chance"
        widths = [max(map(len, side)) for side in zip(*(row[:3] for row in rows), strict=True)]
        lines += [
            "",
            f"Average change in {subject}, with its 95% interval:",
        ]
        lines += [
            f"    {a:{widths[0]}}  {b:{widths[1]}}  {c:>{widths[2]}}  ({d})"
            for a, b, c, d, _ in rows
        ]
    lines += ["", *(textwrap.fill(note, _WIDTH) for note in [*model.notes, *_failed_checks(model)])]
    technical = [f"Kernel: {model.kernel.structure}    BIC: {model.bic:.1f}"] * (
        not model.data.is_table
    )
    return "\n".join([*lines, *technical]).rstrip()


def _failed_checks(model: "Model") -> list[str]:
    criticism = model.criticise()
    return [] if criticism.passed else [f"Failed check: {text}" for text in criticism.findings]


def notes_on(model: "SearchedModel") -> list[str]:
    data, notes = model.data, list(model.description[1])
    if model.best.link.is_multiplicative:
        notes.append("The effects multiply each other, rather than add up.")
    if model.outcome != "amount" or not model.family.has_outliers:
        notes.append(f"Predictions treat {data.y_name} as {model.family}.")
    used = {model.best.data.axes[i].name for each in model.components for i in each.inputs}
    notes += unclear_notes(model, used | {effect.name for effect in model.known_effects})
    if model.jump and model.jump.rows > LONGEST_JUMP:
        notes.append(f"The level has moved since {data.place(-model.jump.rows)}: search again.")
    elif model.jump:
        notes.append(
            f"The data jumps at {data.place(-model.jump.rows)}, too late to tell whether "
            "that is a new level. Forecasts allow for both, so their intervals are wide."
        )
    if caveat := model.best.posterior.caveat:
        notes.append(caveat)
    return notes + row_notes(model)


def row_notes(model: "Model") -> list[str]:
    """On gaps, outliers and the time limit."""
    data, notes = model.data, []
    gaps = zip(data.axes, data.missing.sum(axis=0), strict=True)
    if missing := [f"{count} of {axis.name}" for axis, count in gaps if count]:
        notes.append(f"Values are missing: {listed(missing)}. Their rows are kept.")
    if count := len(model.outlier_rows):
        named = [
            f"{significant(data.y[row], 4)} at {data.place(row)}"
            for row in model.outlier_rows[:_OUTLIERS_NAMED]
        ]
        more = [f"{count - len(named)} more"] if count > len(named) else []
        notes.append(f"Outliers, left out of the fit: {listed(named + more)}.")
    if model.stopped_early:
        notes.append("The search stopped at its time limit; this is the best model so far.")
    return notes
