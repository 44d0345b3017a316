"""Exact relations among columns, such as a sum or a product, and cells that obey them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.inputs.axes import Numbers, significant

_MOST_TERMS = 12
_SPARE_ROWS = 8
_EXCEPTIONS = 0.05
"""The share of rows that may break a relation, as mistakes do."""
_EXACT = 0.02
"""The most that rounding may hide, in standard deviations of the column."""
_MOST_ROWS = 4000


class Relation(NamedTuple):
    """Σ weight · f(column) = constant. The first, the total, has weight −1. f may be log."""

    columns: list[int]
    weights: np.ndarray
    constant: float
    is_product: bool
    tolerance: float
    floors: np.ndarray
    """Of a product's columns: what stands in for a draw that is not positive."""
    errors: np.ndarray
    """By how much rounding makes the known rows miss it."""

    def around(self, values: np.ndarray, member: int, level: float) -> np.ndarray:
        """The ends of an interval for each value that it implies."""
        reach = np.quantile(self.errors, level) / abs(self.weights[member]) * np.array([[-1], [1]])
        return values * np.exp(reach) if self.is_product else values + reach

    def f(self, values: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(values, self.floors)) if self.is_product else values

    def excess(self, values: np.ndarray) -> np.ndarray:
        """The last axis of `values` is that of `columns`."""
        return self.f(values) @ self.weights - self.constant

    def implied(self, values: np.ndarray, member: int) -> np.ndarray:
        """What the other columns say of one."""
        own = (
            self.constant - np.delete(self.f(values) * self.weights, member, -1).sum(axis=-1)
        ) / self.weights[member]
        return np.exp(own) if self.is_product else own

    def obeyed(self, values: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Each cell moves by its share of the doubt, which is in f. A known cell has none."""
        shares = variances * self.weights / (variances @ self.weights**2 + 1e-300)[..., None]
        moves = -self.excess(values)[..., None] * shares
        return np.exp(self.f(values) + moves) if self.is_product else values + moves

    def words(self, names: list[str]) -> str:
        text = ""
        for column, weight in zip(self.columns[1:], self.weights[1:], strict=True):
            size, signs = significant(abs(weight), 5), "×÷" if self.is_product else "+−"
            term = (
                names[column]
                if size == "1"
                else f"{names[column]}^{size}"
                if self.is_product
                else f"{size} × {names[column]}"
            )
            text += f" {signs[int(weight < 0)]} {term}"
        if self.is_product:
            text = (significant(np.exp(-self.constant), 5) + text).removeprefix("1 × ")
        elif abs(self.constant) > self.tolerance:
            text = significant(-self.constant, 5) + text
        return f"{names[self.columns[0]]} = {text.removeprefix(' + ').strip()}"


def find_relations(sheet: Sheet, guesses: np.ndarray, rng: np.random.Generator) -> list[Relation]:
    """`guesses` fill the gaps to suggest columns. Only known cells confirm a relation."""
    rows = rng.permutation(len(sheet.x))[:_MOST_ROWS]
    x, guesses = sheet.x[rows], guesses[rows]
    free = [c for c in sheet.modelled if isinstance(sheet.fields[c].axis, Numbers)]
    grains, found = np.array([field.grain for field in sheet.fields]), []
    for column in sorted(
        free, key=lambda c: -np.nanmean(np.abs(sheet.x[:, c]))
    ):  # a total comes first
        for is_product in (False, True):
            usable = [c for c in free if not is_product or np.nanmin(sheet.x[:, c]) > 0]
            if column not in usable:
                continue
            f = np.log if is_product else np.positive
            tried = _likely_terms(
                f(guesses[:, usable].clip(1e-300 if is_product else -np.inf)),
                ~np.isnan(x[:, usable]),
                usable.index(column),
            )
            checks = (
                _confirmed(x, [column, *(usable[i] for i in own)], grains, is_product)
                for own in tried
            )
            if relation := next(filter(None, checks), None):
                found.append(relation)
                free = [c for c in free if c != column]
                break
    return found


def _likely_terms(guesses: np.ndarray, is_known: np.ndarray, target: int) -> Iterator[list[int]]:
    """Ever longer lists, by orthogonal least squares on the rows where those so far are known."""
    chosen: list[int] = []
    while len(chosen) < min(_MOST_TERMS, guesses.shape[1] - 1):
        rows = guesses[is_known[:, [target, *chosen]].all(axis=1)]
        if len(rows) < 2 * len(chosen) + _SPARE_ROWS:
            return
        basis = np.linalg.qr(np.c_[np.ones(len(rows)), rows[:, chosen]])[0]
        left = rows - basis @ (basis.T @ rows)
        left = left.clip(*np.quantile(left, [0.02, 0.98], axis=0))  # lest a mistake choose
        gains = (left[:, target] @ left) ** 2 / (
            (left**2).sum(axis=0) + 1e-18 * (rows**2).sum(axis=0) + 1e-300
        )
        gains[[target, *chosen]] = -1
        chosen.append(int(gains.argmax()))
        yield list(chosen)


def _confirmed(
    x: np.ndarray, columns: list[int], grains: np.ndarray, is_product: bool
) -> Relation | None:
    values = x[:, columns][~np.isnan(x[:, columns]).any(axis=1)]
    if (
        len(np.unique(values[:, 0])) < 3
        or len(np.unique(values, axis=0)) < 2 * len(columns) + _SPARE_ROWS
    ):
        return None
    own = np.log(values) if is_product else values
    rounding = np.median(grains[columns] / values, axis=0) if is_product else grains[columns]
    centre, size = np.median(own, axis=0), np.ptp(np.quantile(own, [0.05, 0.95], axis=0), axis=0)
    design, target = np.c_[own[:, 1:] - centre[1:], np.ones(len(own))], own[:, 0]
    is_kept = (np.abs(own - centre) <= 2 * size).all(axis=1)
    for _ in range(4):
        fit = np.linalg.lstsq(design[is_kept], target[is_kept])[0]
        errors = np.abs(target - design @ fit)
        is_kept = errors <= np.quantile(errors, 1 - _EXCEPTIONS, method="higher")
    if np.median(errors) > _EXACT * size[0] / 3.3:
        return None
    short = np.array([float(f"{each:.4g}") for each in fit[:-1]])
    # With any powers at all, a close fit to coarsely rounded columns passes for a law.
    tried = [np.round(2 * fit[:-1]) / 2] if is_product else [fit[:-1].round(), short, fit[:-1]]
    for weights in tried:
        weights = np.r_[-1, weights]
        sums = own @ weights
        tolerance = (
            min(np.abs(weights) @ rounding * (1 + is_product) / 2, _EXACT * size[0])
            + 1e-7 * size[0]
        )
        for constant in (0.0, float(f"{np.median(sums):.6g}"), float(np.median(sums))):
            if np.mean(np.abs(sums - constant) > tolerance) <= _EXCEPTIONS:
                is_used = np.abs(weights) * np.ptp(own, axis=0) > tolerance
                if not is_used.all():
                    return (
                        _confirmed(x, np.array(columns)[is_used].tolist(), grains, is_product)
                        if is_used[0] and is_used.sum() > 1
                        else None
                    )
                return Relation(
                    columns,
                    weights,
                    constant,
                    is_product,
                    float(tolerance),
                    values.min(axis=0) / 20,
                    np.abs(sums - constant),
                )
    return None


def deduced(sheet: Sheet, relations: list[Relation]) -> np.ndarray:
    """With each gap filled that is the only one of a relation in its row, or is of a constant."""
    x = sheet.x.copy()
    for column in (c for c, field in enumerate(sheet.fields) if field.role == "constant"):
        x[:, column] = np.nanmax(x[:, column])
    for relation in relations * len(relations):
        values = x[:, relation.columns]
        for member, column in enumerate(relation.columns):
            rows = np.flatnonzero(np.isnan(values[:, member]) & (np.isnan(values).sum(axis=1) == 1))
            x[rows, column] = sheet.fields[column].possible(relation.implied(values[rows], member))
    return x
