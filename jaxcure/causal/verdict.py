"""What `cause` returns."""

from dataclasses import asdict, dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

if TYPE_CHECKING:
    from jaxcure.causal.cure import CureResult

Direction = Literal["x->y", "y->x", "undecided"]

CAVEAT = "A hidden common cause of both is not ruled out."


@dataclass(frozen=True)
class Evidence:
    """What one method said. A positive score leans x->y.

    `log_odds` is its share of the default verdict's score, and None when it ran alone.
    """

    method: str
    score: float
    details: dict[str, Any] = field(default_factory=dict)
    log_odds: float | None = None


@dataclass(frozen=True)
class Verdict:
    """Which of two columns causes the other.

    `score` is positive if the evidence leans x->y, also when the direction is "undecided".
    `probability` is that of x->y given that one column causes the other, or None for a method
    without calibration. `checks` holds the default method's tests of whether to answer at all.
    `points` are the rows that it was judged on, under the columns' names and in their units;
    where `date_columns` is true, that is days since 1970.
    """

    direction: Direction
    score: float
    probability: float | None
    reason: str
    x_name: str
    y_name: str
    rows_used: int
    rows_dropped: int
    method: str
    seed: int
    settings: dict[str, Any] = field(repr=False)
    evidence: tuple[Evidence, ...] = field(repr=False)
    checks: dict[str, Any] = field(repr=False)
    points: pd.DataFrame = field(repr=False, compare=False)
    cure: "CureResult | None" = field(repr=False, compare=False)
    date_columns: tuple[bool, bool] = field(default=(False, False), repr=False)

    @property
    def headline(self) -> str:
        """The direction in words."""
        if self.direction == "undecided":
            return f"Undecided between {self.x_name} and {self.y_name}"
        return " causes ".join(self._names(self.score))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the points, as JSON-safe values."""
        simple = (
            *("direction", "score", "probability", "reason", "x_name", "y_name"),
            *("rows_used", "rows_dropped", "method", "seed", "settings", "checks"),
        )
        result = {name: getattr(self, name) for name in simple}
        result["evidence"] = [asdict(piece) for piece in self.evidence]
        if self.cure is not None and self.method == "cure":
            result["diagnostics"] = self.cure.diagnostics()
        return result

    def __str__(self) -> str:
        decided = self.direction != "undecided"
        lines = [self.headline, self.reason]
        if decided and self.probability is not None:
            lines[0] += f" (probability {max(self.probability, 1 - self.probability):.0%})"
        for piece in self.evidence:
            lean = " -> ".join(self._names(piece.score)) if piece.score else "neither"
            if piece.log_odds is None:
                lines.append(f"  {piece.method} leans {lean} (score {abs(piece.score):.3g})")
            else:
                lines.append(
                    f"  {piece.method:<14} leans {lean} (log odds {abs(piece.log_odds):.2f})"
                )
        dropped = f", {self.rows_dropped:,} others left out" if self.rows_dropped else ""
        lines.append(f"Based on {self.rows_used:,} rows{dropped}." + f" {CAVEAT}" * decided)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return import_module("jaxcure.report.notebook").to_html(self)

    def _names(self, score: float) -> tuple[str, str]:
        return (self.x_name, self.y_name) if score > 0 else (self.y_name, self.x_name)
