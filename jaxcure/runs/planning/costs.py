"""Rough time and memory of one job. They size batches and forecast a run's length."""

from jaxcure.runs.config.variants import Variant

# In core-seconds. `python -m benchmarks.runs costs` sets these against measurements.
_READING = 0.03
_SECONDS_PER_POINT_UPDATE = 1.2e-7
_SECONDS_AT_500_ROWS = {"auto": 0.025, "anm": 0.02, "pnl": 0.03, "gpi": 0.025, "learned": 0.02}
_CHEAP_METHOD = 0.005
_OWN_FUNCTION = 0.1
_TABLE_OF_20_COLUMNS = 1.0
_COMPLETING_500_ROWS = 3.0
_FORECAST_AT_150_ROWS = 0.012
_SEARCH_AT_150_ROWS = {"quick": 1.0, "normal": 3.0, "deep": 6.0}


def seconds(variant: Variant, rows: int) -> float:
    """The time on one CPU core, without reading or compiling. A user's function is a guess."""
    settings = variant.resolved
    if variant.task == "complete":
        return _COMPLETING_500_ROWS * max(rows, 250) / 500
    if variant.task != "cause" and not variant.searches:
        return _FORECAST_AT_150_ROWS * (min(max(rows, 100), 700) / 150) ** 1.7
    if variant.task != "cause":
        effort = settings["effort"] if settings["search"] else "quick"
        growth = (min(max(rows, 60), 600) / 150) ** 1.5 * max(1, rows / 600) ** 0.5
        return _SEARCH_AT_150_ROWS[effort] * growth
    if settings.get("all_pairs"):
        return _TABLE_OF_20_COLUMNS
    if variant.function:
        return _OWN_FUNCTION
    sampling = _chain_points(variant, rows) * settings.get("sweeps", 0) * _SECONDS_PER_POINT_UPDATE
    scoring = _SECONDS_AT_500_ROWS.get(settings["method"], _CHEAP_METHOD)
    return sampling + scoring * min(max(rows, 250), 1000) / 500


def reading_seconds(rows: int) -> float:
    return _READING * (1 + rows / 5000)


def device_bytes(variant: Variant, rows: int) -> int:
    """The accelerator memory that one job of a batch may need: a few of its largest arrays."""
    if variant.task != "cause" and not variant.searches:  # a matrix for each of a few kernels
        elements = 32 * min(rows, 700) ** 2
    elif variant.task != "cause":  # a covariance matrix for each of many candidates
        elements = 128 * min(rows, 1000) ** 2
    elif points := _chain_points(variant, rows):  # Eq. 5's grid for each point
        elements = points * 192
    else:  # a Gram matrix in each direction
        elements = 2 * min(max(rows, 250), 1000) ** 2
    return 4 * 8 * max(elements, 1)


def _chain_points(variant: Variant, rows: int) -> int:
    """The points in all of a pair's CURE chains, which are padded to 200."""
    points = min(variant.resolved.get("points", 0), max(rows, 200))
    return 2 * variant.resolved.get("repetitions", 0) * points
