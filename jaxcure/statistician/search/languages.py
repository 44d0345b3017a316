"""Which kernels a search may write. Each model in the talk's table is one restriction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from jaxcure.errors import InputError
from jaxcure.kernels import Atom, Kernel, parse


@dataclass(frozen=True)
class Language:
    starts: tuple[Kernel, ...]
    """Fitted first. The search goes on from the best of them."""
    addends: tuple[Kernel, ...] = ()
    """B in S + B."""
    factors: tuple[Kernel, ...] = ()
    """B in S × B and S × (B + C)."""
    changes: bool = False
    open_ended: bool = False
    """Whether parts may also be replaced and deleted."""

    @property
    def atoms(self) -> set[type[Atom]]:
        kernels = (*self.starts, *self.addends, *self.factors)
        return {
            type(node) for kernel in kernels for node in kernel.walk() if isinstance(node, Atom)
        }


def _parse_all(texts: str) -> tuple[Kernel, ...]:
    return tuple(parse(text) for text in texts.split(";") if text)


def _restricted(start: str, addends: str = "", changes: bool = False) -> Language:
    return Language(_parse_all(start), _parse_all(addends), changes=changes)


LANGUAGES = {
    "default": Language(
        starts=_parse_all(
            "WN; Lin + WN; SE + WN; RW + WN; Matern12 + WN; Lin + RW + WN; Lin + Matern12 + WN;"
            "Matern32 + RW + WN; Per + WN; Lin + Per + WN; RW + Per + WN; Lin + RW + Per + WN;"
            "Lin + Matern12 + Per + WN; SE + SE * Per + WN; Lin + RW + Matern12 * Per + WN;"
            "Matern32 + Matern12 + Matern12 * Per + WN; Lin + Matern12 + Matern12 * Per + WN;"
            "Matern12 + Per + WN; Lin + RW + Matern12 + WN"
        ),
        addends=_parse_all("WN; C; Lin; SE; Per; Matern12; Matern32; RW; SE * Per; Matern12 * Per"),
        factors=_parse_all("Lin; SE; Per; Matern12"),
        changes=True,
        open_ended=True,
    ),
    "paper": Language(
        starts=_parse_all(
            "WN; C + WN; C + Lin + WN; C + SE + WN; C + Per + WN; C + SE + SE + WN;"
            "C + SE + Per + WN; C + SE + SE * Per + WN; C + SE + SE + SE * Per + WN;"
            "SE + SE * Lin + WN * Lin; SE + SE + SE * Per * Lin + WN * Lin"
        ),
        addends=_parse_all("WN; C; Lin; SE; Per; SE * Per"),
        factors=_parse_all("WN; Lin; SE; Per"),
        changes=True,
        open_ended=True,
    ),
    "smoothing": _restricted("SE + WN"),
    "linear": _restricted("C + Lin + WN", "Lin"),
    "multiple-kernel": _restricted("SE + WN", "SE"),
    "trend-cyclical-irregular": _restricted("SE + WN", "SE; Per"),
    "fourier": _restricted("C + Cos + WN", "Cos"),
    "sparse-spectrum": _restricted("Cos + WN", "Cos"),
    "spectral-mixture": _restricted("SE * Cos + WN", "SE * Cos"),
    "changepoints": _restricted("SE + WN", "SE", changes=True),
    "heteroscedastic": _restricted("SE + Lin * WN", "SE; Lin * WN"),
}


def language_of(atoms: Iterable[type[Atom] | Kernel | str]) -> Language:
    """The open-ended language over these atoms, with white noise."""
    kernels: Sequence[Kernel] = [
        parse(atom) if isinstance(atom, str) else atom() if isinstance(atom, type) else atom
        for atom in atoms
    ]
    if not kernels or not all(isinstance(kernel, Kernel) for kernel in kernels):
        raise InputError("atoms must be a list of kernels, such as [SE, Per]")
    noise = parse("WN")
    starts = (noise, *(kernel + noise for kernel in kernels))
    return Language(starts, (noise, *kernels), tuple(kernels), changes=True, open_ended=True)
