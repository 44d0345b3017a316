"""An audit of what descriptions claim, on simulated series and tables whose truth is known."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.numerics.cache import enable_compilation_cache

Finding = tuple[str, float]
MONTHS = pd.date_range("2005-01-01", periods=120, freq="MS")
BACKGROUNDS = "white", "autocorrelated", "walk", "smooth"
SHAPES = {
    "line": lambda x: x,
    "levels off": lambda x: -np.exp(-1.5 * x),
    "steepens": lambda x: np.exp(1.5 * x),
    "step": lambda x: np.tanh(4 * x),
    "peak": lambda x: -((x - 0.3) ** 2),
}


def background(rng: np.random.Generator, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """Its smooth part, and the rest."""
    shocks, time = rng.normal(size=len(MONTHS)), np.linspace(0, 1, len(MONTHS))
    smooth = 2.5 * np.sin(rng.uniform(3, 9) * time + rng.uniform(0, 7)) * (kind == "smooth")
    memory = {"autocorrelated": rng.uniform(0.4, 0.8), "walk": 1.0}.get(kind, 0.0)
    return smooth, lfilter([1], [1, -memory], shocks)


def audit_series(seed: int, effort: str) -> Iterator[Finding]:
    """Half have a step, of 4 to 8 one-step errors. Half have a yearly cycle, and a third a line."""
    rng, kind, rows = (
        np.random.default_rng([1, seed]),
        BACKGROUNDS[seed % 4],
        np.arange(len(MONTHS)),
    )
    smooth, noise = background(rng, kind)
    first, peak = int(rng.integers(15, 105)), int(rng.integers(12))
    step = rng.choice([-1, 1]) * rng.uniform(4, 8) * (rng.random() < 0.5)
    slope = rng.choice([-1, 1]) * rng.uniform(0.03, 0.3) * (rng.random() < 1 / 3)
    swing = rng.uniform(1.5, 4) * (rng.random() < 0.5)
    signal = smooth + slope * rows + step * (rows >= first)
    y = signal + swing * np.cos(2 * np.pi * (rows - peak) / 12) + noise
    parts = jaxcure.explain(MONTHS, y, effort=effort).components

    def months_off(date: pd.Timestamp) -> float:
        return (date - MONTHS[first]).days / 30.44 + 0.5

    told = [(c, *each) for c in parts for each in zip(c.changes, c.change_intervals, strict=True)]
    near = [
        each for each in told if step and abs(months_off(each[1])) < 6 and each[0].kind != "noise"
    ]
    cycles = [each for each in parts if each.period]
    yearly = [each for each in cycles if swing and abs(each.period / 365.25 - 1) < 0.03]
    yield (
        "series with an invented cycle or change",
        len(told) > len(near) or len(cycles) > len(yearly),
    )
    if step:
        yield "planted steps recovered", bool(near)
        yield f"planted steps recovered, {kind}", bool(near)
    for part, _, interval in near:
        if interval:
            yield (
                "95% intervals of dates that hold",
                months_off(interval[0]) - 0.2 < 0 < months_off(interval[1]) + 0.2,
            )
        if said := re.search("jumped|dropped", part.text):
            yield "true directions, peaks and shapes", (said[0] == "jumped") == (step > 0)
    if swing:
        yield "planted cycles recovered", bool(yearly)
    for month in (found for each in yearly for found in re.findall(r"highest in (\w+)", each.text)):
        yield (
            "true directions, peaks and shapes",
            (pd.to_datetime(month, format="%B").month - peak) % 12 <= 2,
        )
    drift = (smooth + slope * rows)[-1] - smooth[0]
    for said in (
        found for each in parts for found in re.findall("(in|de)creasing trend", each.text)
    ):
        yield "true directions, peaks and shapes", drift * (1 if said == "in" else -1) > 0


def audit_effects(
    model: jaxcure.Model, truth: dict[str, float], errors: dict[str, float]
) -> Iterator[Finding]:
    """`errors` are the standard errors of a correctly specified regression."""
    denied = " ".join(note for note in model.notes if "no link" in note)
    for name, _, _, _, lower, upper in model.effects().to_numpy():
        yield "95% intervals of effects that hold", lower <= truth[name] <= upper
        yield "their width over the right regression's", (upper - lower) / (3.92 * errors[name])
        if abs(truth[name]) >= 2 * errors[name]:
            bound = re.search(r"under ([\d.,]*\d)", denied)
            is_named = bool(re.search(rf"\b{name}\b", denied))
            yield "effects of two standard errors called little or none", is_named
            yield (
                "effects larger than the bound stated for them",
                bool(is_named and bound and float(bound[1]) < abs(truth[name])),
            )


def standard_errors(design: np.ndarray, spread: float) -> np.ndarray:
    return spread * np.sqrt(np.linalg.inv(design.T @ design).diagonal())


def audit_table(seed: int, effort: str) -> Iterator[Finding]:
    """Correlated inputs: three with shapes, from weak to strong, a flag, and two without effect."""
    rng = np.random.default_rng([2, seed])
    rows, names = int(rng.choice([100, 300, 1000])), list("abcdef")
    common = rng.uniform(-1, 1, (rows, 1))
    x = pd.DataFrame(1.3 * rng.uniform(-1, 1, (rows, 6)) + 0.6 * common, columns=names)
    x["f"] = 1.0 * (x["f"] > 0)
    shapes = dict(zip("abc", rng.choice(list(SHAPES), 3), strict=True)) | dict.fromkeys(
        "def", "line"
    )
    columns = np.column_stack([SHAPES[shapes[name]](x[name]) for name in names])
    sizes = (
        rng.choice([-1, 1], 6)
        * np.exp(rng.uniform(-2.3, 0.5, 6))
        * [1, 1, 1, 0, 0, 0.5]
        / columns.std(axis=0)
    )
    model = jaxcure.explain(x, columns @ sizes + rng.normal(size=rows), effort=effort)

    moves = {
        n: SHAPES[shapes[n]](high) - SHAPES[shapes[n]](low)
        for n, low, high in model.effects().iloc[:, :3].to_numpy()
    }
    errors = standard_errors(np.c_[columns, np.ones(rows)], 1.0)
    truth = {name: size * moves[name] for name, size in zip(names, sizes, strict=True)}
    # Between its ends a peak hardly moves, which only the true formula could know so exactly.
    reach = {
        n: max(abs(moves[n]), np.ptp(np.quantile(own, [0.1, 0.9])))
        for n, own in zip(names, columns.T, strict=True)
    }
    yield from audit_effects(
        model, truth, {n: e * reach[n] for n, e in zip(names, errors, strict=False)}
    )
    for part in (each for each in model.components if each.inputs):
        name, size = names[part.inputs[0]], sizes[part.inputs[0]]
        yield (
            "true directions, peaks and shapes",
            len(part.inputs) == 1 and is_true(part.text, shapes[name], size),
        )


def is_true(text: str, shape: str, size: float) -> bool:
    if said := re.search(r"is higher where|higher where f is (\d)", text):
        return size != 0 and (said[1] == "1") == (size > 0)
    if not size or not (said := re.search("tends to (rise|fall)", text)):
        return False
    is_up, turn = said[1] == "rise", re.search(r"until about (-?[\d.]*\d)", text)
    if shape == "peak":  # it is higher at the upper end than at the lower
        return (
            is_up == (size > 0)
            and "mostly above" not in text
            and (not turn or abs(float(turn[1]) - 0.3) < 0.5)
        )
    allowed = {
        "levelling off": ("levels off", "step"),
        "mostly above": ("steepens", "step"),
        "mostly between": ("step", "levels off", "steepens"),
    }
    return (
        is_up == (size > 0)
        and not turn
        and all(shape in own for words, own in allowed.items() if words in text)
    )


def audit_drivers(seed: int, effort: str) -> Iterator[Finding]:
    """A price and a flag that switches on once, beside a yearly cycle and noise with memory."""
    rng, rows = np.random.default_rng([3, seed]), np.arange(len(MONTHS))
    memory = [0.0, 0.6, 1.0][seed % 3]
    price, flag = (
        lfilter([1], [1, -0.5], rng.normal(size=len(rows))),
        1.0 * (rows >= rng.integers(40, 100)),
    )
    sizes = rng.normal(0, [0.3, 2])
    waves = np.c_[np.cos(np.pi * rows / 6), np.sin(np.pi * rows / 6)]
    y = (
        np.c_[price, flag] @ sizes
        + 2 * waves[:, 0]
        + lfilter([1], [1, -memory], rng.normal(size=len(rows)))
    )
    model = jaxcure.explain(
        pd.DataFrame({"month": MONTHS, "price": price, "flag": flag}), y, effort=effort
    )
    whitened = lfilter([1, -memory], [1], np.c_[price, flag, waves, np.ones(len(rows))], axis=0)
    moves = np.array([np.ptp(np.quantile(price, [0.1, 0.9])), 1])
    truth, errors = (
        dict(zip(["price", "flag"], each * moves, strict=True))
        for each in (sizes, standard_errors(whitened, 1.0)[:2])
    )
    yield from audit_effects(model, truth, errors)


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("--effort", default="quick")
    parser.add_argument(
        "--first", type=int, default=1000, help="the first seed; those below 1,000 were for tuning"
    )
    for name, count in (("series", 160), ("tables", 160), ("drivers", 45)):
        parser.add_argument(f"--{name}", type=int, default=count)
    arguments = parser.parse_args()
    enable_compilation_cache()
    cache, found = ResultCache(f"claims-{arguments.effort}", arguments.fresh), defaultdict(list)
    for name, audit in (
        ("series", audit_series),
        ("tables", audit_table),
        ("drivers", audit_drivers),
    ):
        for seed in range(arguments.first, arguments.first + getattr(arguments, name)):
            run = partial(audit, seed, arguments.effort)
            for claim, value in cache.fetch(
                f"{name}/{seed}", lambda run=run: [(c, float(v)) for c, v in run()]
            ):
                found[name, claim].append(value)
    rows = [
        [*key, len(own), f"{np.median(own):.2f}" if "width" in key[1] else f"{np.mean(own):.1%}"]
        for key, own in sorted(found.items())
    ]
    print_table(["Of", "Claim", "Cases", "Share, or median ratio"], rows)


if __name__ == "__main__":
    main()
