"""A model as a few lines for a terminal."""

import textwrap
from typing import TYPE_CHECKING

from jaxcure.statistician.inputs.axes import listed, significant
from jaxcure.statistician.outliers import LONGEST_JUMP

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model

_WIDTH = 96
_OUTLIERS_NAMED = 8
_EFFECTS_NAMED = 12


def summarise(model: "Model") -> str:
    inputs = listed([axis.name for axis in model.data.axes])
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
            votes = f"; {component.agreement:.0%} of models agree" if len(model.members) > 1 else ""
            text += f" [explains {max(component.explained, 0):.1%}{votes}]"
        lines.append(
            textwrap.fill(text, _WIDTH, initial_indent=f"{number:2}. ", subsequent_indent="    ")
        )
    lines += ["", *(textwrap.fill(note, _WIDTH) for note in [*model.notes, *_failed_checks(model)])]
    return "\n".join([*lines, f"Kernel: {model.kernel.structure}    BIC: {model.bic:.1f}"])


def _failed_checks(model: "Model") -> list[str]:
    criticism = model.criticise()
    return [] if criticism.passed else [f"Failed check: {text}" for text in criticism.findings]


def notes_on(model: "Model") -> list[str]:
    data, notes = model.data, []
    if model.best.link.is_multiplicative:
        notes.append("The effects are multiplicative: the components add up on the log scale.")
    if model.outcome != "amount" or not model.family.has_outliers:
        notes.append(f"Predictions treat {data.y_name} as {model.family}.")
    used = {model.best.data.axes[i].name for each in model.components for i in each.inputs}
    used |= {name for effect in model.known_effects for name in effect.name.split(" with ")}
    used |= {effect.name for effect in model.known_effects}
    if unused := [axis.name for axis in data.axes if axis.name not in used]:
        given = ", given the other inputs" if used else ""
        notes.append(f"No association with {listed(unused)} was found{given}.")
    gaps = zip(data.axes, data.missing.sum(axis=0), strict=True)
    if missing := [f"{count} of {axis.name}" for axis, count in gaps if count]:
        notes.append(
            f"Values are missing: {listed(missing)}. Their rows count for less where they matter."
        )
    if count := len(model.outlier_rows):
        named = [
            f"{significant(data.y[row], 4)} at {data.place(row)}"
            for row in model.outlier_rows[:_OUTLIERS_NAMED]
        ]
        more = [f"{count - len(named)} more"] if count > len(named) else []
        notes.append(f"Outliers, left out of the fit: {listed(named + more)}.")
    if model.jump and model.jump.rows > LONGEST_JUMP:
        notes.append(f"The level has moved since {data.place(-model.jump.rows)}: search again.")
    elif model.jump:
        notes.append(
            f"The data jumps at {data.place(-model.jump.rows)}, too late to tell whether "
            "that is a new level. Forecasts allow for both, so their intervals are wide."
        )
    if caveat := model.best.posterior.caveat:
        notes.append(caveat)
    if model.stopped_early:
        notes.append("The search stopped at its time limit; this is the best model so far.")
    return notes
