"""What `cause` returns."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

if TYPE_CHECKING:
    from jaxcure.causal.cure import CureResult
    from jaxcure.causal.effects import Effect
    from jaxcure.causal.third_columns import ThirdColumn

Direction = Literal["x->y", "y->x", "undecided"]

CAVEAT = "A hidden common cause of both is not ruled out."
NEITHER_IS_NAMED = 0.7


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
    without calibration, and `neither` is the probability that neither does. `dependent` is None
    where row order leaves it open. `lag` is the rows by which x leads y, negative if y leads.
    `checks` holds the default method's tests of whether to answer at all.
    `points` are the rows that it was judged on, under the columns' names and in their units;
    where `date_columns` is true, that is days since 1970, and a category is its place in `labels`.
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
    labels: tuple[tuple[str, ...], tuple[str, ...]] = field(default=((), ()), repr=False)
    neither: float | None = None
    dependent: bool | None = None
    sign: int = 0
    lag: int = 0
    given: tuple[str, ...] = ()
    effects: tuple["Effect", ...] = field(default=(), repr=False)
    third_columns: tuple["ThirdColumn", ...] = field(default=(), repr=False)

    @property
    def chances(self) -> dict[str, float]:
        """The probabilities of "x->y", "y->x" and "neither". Empty for a method without any."""
        if self.probability is None or self.neither is None:
            return {}
        forward, backward = (
            (1 - self.neither) * p for p in (self.probability, 1 - self.probability)
        )
        return {"x->y": forward, "y->x": backward, "neither": self.neither}

    @property
    def confidence(self) -> float | None:
        """The probability that the headline is true, where it names one of the three outcomes."""
        return self.chances.get("neither" if self.names_neither else self.direction)

    @property
    def is_weighed(self) -> bool:
        """Whether there is a link, and any evidence on which of the three outcomes it is."""
        return bool(self.dependent and (self.evidence or self.third_columns))

    @property
    def votes(self) -> list[Evidence]:
        """The evidence that counts for something, the weightiest first."""
        counted = [
            own for own in self.evidence if own.log_odds is None or abs(own.log_odds) >= 0.005
        ]
        return sorted(counted, key=lambda own: -abs(own.log_odds or 0.0))

    @property
    def names_neither(self) -> bool:
        return self.dependent is True and (self.neither or 0.0) >= NEITHER_IS_NAMED

    @property
    def headline(self) -> str:
        """The direction in words."""
        if self.direction != "undecided":
            return " causes ".join(self._names(self.score))
        if self.names_neither:
            return f"Neither {self.x_name} nor {self.y_name} causes the other"
        return f"Undecided between {self.x_name} and {self.y_name}"

    @property
    def link(self) -> str:
        """The dependence in words, whatever its direction. Empty where there is none to tell."""
        if not self.checks or self.dependent is False:
            return ""
        first, second = self._names(1 if self.direction == "undecided" else self.score)
        said = "The columns are dependent" if self.dependent else "The columns go together"
        said += f" given {', '.join(self.given)}" * bool(self.given)
        if self.sign and not any(self.labels):
            said += f": more {first} goes with {'more' if self.sign > 0 else 'less'} {second}"
        return said + " later" * bool(self.lag and self.sign and not any(self.labels)) + "."

    @property
    def remarks(self) -> list[str]:
        """What else a reader should know: the size of the link, and further columns' part in it."""
        told = [str(own) for own in (*self.effects[:1], *self.third_columns)]
        return [text for text in told if text != self.reason]

    @property
    def basis(self) -> str:
        """The rows behind it, in words."""
        said = f"{self.rows_used:,} rows"
        if clusters := self.checks.get("clusters"):
            name = self.checks["cluster"]
            said += f" in {clusters:,} clusters" + (
                f" by {name}" if name else " of repeated values"
            )
        return said + f", {self.rows_dropped:,} others left out" * bool(self.rows_dropped)

    @cached_property
    def second_opinion(self) -> "Verdict":
        """What a short run of CURE makes of the same points. It runs when first asked for."""
        from jaxcure.causal.api import cause

        x, y = (self.points.iloc[:, side] for side in (0, 1))
        return cause(x, y, "cure", self.seed, sweeps=1000, repetitions=2)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the points, as JSON-safe values."""
        simple = (
            *("direction", "score", "probability", "reason", "x_name", "y_name"),
            *("rows_used", "rows_dropped", "method", "seed", "settings", "checks"),
            *("neither", "confidence", "dependent", "sign", "lag"),
        )
        result = {name: getattr(self, name) for name in simple}
        result["given"] = list(self.given)
        for name in ("evidence", "effects", "third_columns"):
            result[name] = [asdict(piece) for piece in getattr(self, name)]
        if self.cure is not None and self.method == "cure":
            result["diagnostics"] = self.cure.diagnostics()
        return result

    def __str__(self) -> str:
        decided = self.direction != "undecided"
        stated = (
            "" if self.confidence is None else f" (probability {min(self.confidence, 0.99):.0%})"
        )
        lines = [self.headline + stated, self.link, self.reason, *self.remarks]
        if self.is_weighed:
            outcomes = [" -> ".join(self._names(1)), " -> ".join(self._names(-1)), "neither"]
            shares = zip(outcomes, self.chances.values(), strict=True)
            lines += [f"  {min(share, 0.99):>4.0%}  {outcome}" for outcome, share in shares]
        elif not self.chances:
            for piece in self.evidence:
                lean = " -> ".join(self._names(piece.score)) if piece.score else "neither"
                lines.append(f"  {piece.method} leans {lean} (score {abs(piece.score):.3g})")
        lines.append(f"Based on {self.basis}." + f" {CAVEAT}" * decided)
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        return import_module("jaxcure.report.notebook").to_html(self)

    def _names(self, score: float) -> tuple[str, str]:
        return (self.x_name, self.y_name) if score > 0 else (self.y_name, self.x_name)
