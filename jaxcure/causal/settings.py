"""CURE's settings: what the paper fixes, and what it leaves open."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Integral
from typing import Any

from jaxcure.errors import InputError

SHORTEST_LENGTHSCALE = 0.15
SMALLEST_NOISE = 0.001
SWEEPS_PER_CYCLE = 5


@dataclass(frozen=True)
class Prior:
    """The bounds of the uniform prior on θ = (ℓ, σf, σn), for data rescaled to [0, 1]."""

    lengthscale: tuple[float, float] = (0.2, 2.0)
    scale: tuple[float, float] = (0.05, 2.0)
    noise: tuple[float, float] = (0.05, 0.5)

    def __post_init__(self) -> None:
        floors = {"lengthscale": SHORTEST_LENGTHSCALE, "scale": 0.001, "noise": SMALLEST_NOISE}
        for name, floor in floors.items():
            low, high = map(float, getattr(self, name))
            if not floor <= low < high <= 10:
                raise InputError(
                    f"the prior's {name} needs bounds with {floor} <= low < high <= 10"
                )
            object.__setattr__(self, name, (low, high))


@dataclass(frozen=True)
class Settings:
    """The budget and preprocessing of one CURE run.

    `sweeps` includes `burn_in`. Eq. 4 is averaged over about `draws` evenly spaced states.
    At most `points` rows are used, after the share `trim` of isolated ones is dropped.
    """

    sweeps: int = 3_000
    burn_in: int = 1_000
    draws: int = 50
    repetitions: int = 4
    points: int = 200
    trim: float = 0.02
    prior: Prior = field(default_factory=Prior)
    kernel: str | None = None
    """The text of the mechanism's kernel, if it is not the paper's."""

    def __post_init__(self) -> None:
        floors = {"sweeps": 30, "burn_in": 0, "draws": 4, "repetitions": 2, "points": 10}
        for name, floor in floors.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not floor <= int(value) < 2**31:
                raise InputError(
                    f"{name} must be a whole number of at least {floor}, not {value!r}"
                )
            object.__setattr__(self, name, int(value))
        if self.sweeps - self.burn_in < 20:
            raise InputError(f"sweeps ({self.sweeps}) must exceed burn_in ({self.burn_in}) by 20")
        if not (isinstance(self.trim, int | float) and 0 <= self.trim < 0.5):
            raise InputError(f"trim must be at least 0 and below 0.5, not {self.trim!r}")
        if not isinstance(self.prior, Prior):
            raise InputError(f"prior must be a Prior, not {self.prior!r}")
        if self.kernel is not None:
            from jaxcure.causal.cure.model import model_of  # kernels are JAX objects

            object.__setattr__(self, "kernel", str(self.kernel))
            model_of(self.prior, self.kernel)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def cycles_per_draw(self) -> int:
        return max(1, round((self.sweeps - self.burn_in) / self.draws / SWEEPS_PER_CYCLE))

    def draws_in(self, sweeps: int) -> int:
        """How many spaced states it takes to cover `sweeps`."""
        return -(-sweeps // (self.cycles_per_draw * SWEEPS_PER_CYCLE))


PRESETS = {
    "paper": Settings(sweeps=30_000, burn_in=10_000, draws=200, repetitions=8),
    "paper-simulation": Settings(sweeps=15_000, burn_in=5_000, draws=200, repetitions=4),
}


def resolve_settings(preset: str | None, changes: Mapping[str, Any]) -> Settings:
    """A preset or the defaults, with changes. `burn_in` follows `sweeps` unless it is given."""
    if preset not in (None, *PRESETS):
        raise InputError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    known = [each.name for each in fields(Settings)]
    if unknown := [name for name in changes if name not in known]:
        raise InputError(f"unknown setting {unknown[0]!r}; choose from {', '.join(known)}")
    changes = dict(changes)
    if isinstance(changes.get("sweeps"), Integral):
        changes.setdefault("burn_in", changes["sweeps"] // 3)
    if isinstance(changes.get("prior"), Mapping):
        try:
            changes["prior"] = Prior(**changes["prior"])
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot use the prior {changes['prior']}: {error}") from error
    return replace(PRESETS[preset] if preset else Settings(), **changes)
