"""A run's records as tables, a few hundred rows at a time so that memory stays flat."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import pandas as pd

from jaxcure.runs.config.schema import shown
from jaxcure.runs.folder.layout import Contents, Entry, Record, extras_of

_MODEL_COLUMNS = (
    "kernel",
    "transform",
    "bic",
    "components",
    "rows_used",
    "x",
    "y",
    "outcome",
    "seed",
)
RESULT_COLUMNS = {
    "cause": (
        *("direction", "score", "probability", "reason", "rows_used", "rows_dropped"),
        *("x_name", "y_name", "method", "seed"),
        *("confidence", "neither", "dependent", "sign", "lag"),
    ),
    "explain": _MODEL_COLUMNS,
    "forecast": _MODEL_COLUMNS,
    "complete": ("rows", "filled", "relations", "surprising", "seed"),
}
_HOLDOUT_COLUMNS = ("rmse", "mae", "coverage")
_CLASS_COLUMNS = ("accuracy", "log_loss")
_GRAPH_COLUMNS = ("links", "arrows", "rows_used", "method", "seed")
_CHUNK = 500


def results(run: Contents) -> Iterator[pd.DataFrame]:
    """One row for each item and variant."""
    config = run.manifest.config
    extras = extras_of(run.task, bool(config.get("reports")), bool(config.get("models")))
    figures = RESULT_COLUMNS[run.task] + _holdout_columns(run)
    if any(run.asks_all_pairs):
        figures = (*(() if all(run.asks_all_pairs) else figures), *_GRAPH_COLUMNS)

    def row(entry: Entry, record: Record | None) -> dict[str, Any]:
        result = record.result or {} if record else {}
        notes = [*record.notes, *result.get("notes", ())] if record else []
        return (
            _identity(run, entry)
            | {name: _cell(result[name]) for name in figures if name in result}
            | {kind: run.file(kind, entry) for kind in extras}
            | {"status": status(record), "error": record and record.error}
            | {"notes": "; ".join(notes) or None}
        )

    identity = _identity(run, run.manifest.items[0])
    columns = [*identity, *figures, *extras, "status", "error", "notes"]
    return _chunks((row(*pair) for pair in run.records()), list(dict.fromkeys(columns)))


def forecasts(run: Contents) -> Iterator[pd.DataFrame]:
    """One row for each point that was forecast."""
    names = dict.fromkeys(
        name for _, record in run.records() for name in (record.forecast or () if record else ())
    )
    inputs = [name for name in names if name.startswith("x")]
    asked = (name for name in names if name not in (*inputs, "actual"))
    values = dict.fromkeys(
        ["mean", "median", "lower", "upper", *asked, *["actual"] * _has_holdout(run)]
    )
    rows = (
        _identity(run, entry) | dict(zip(record.forecast, point, strict=True))
        for entry, record in run.records()
        if record and record.forecast
        for point in zip(*record.forecast.values(), strict=True)
    )
    return _chunks(rows, [*_identity(run, run.manifest.items[0]), *(inputs or ["x"]), *values])


def links(run: Contents) -> Iterator[pd.DataFrame]:
    """One row for each pair of each table's columns."""

    def rows() -> Iterator[dict[str, Any]]:
        for entry, record in run.records():
            for pair in (record.result or {}).get("pairs", ()) if record else ():
                yield _identity(run, entry) | pair

    return _chunks(rows(), list(next(rows(), _identity(run, run.manifest.items[0]))))


def status(record: Record | None) -> str:
    return "pending" if record is None else "failed" if record.error else "done"


def title(run: Contents, entry: Entry) -> str:
    swept = spelt(run.manifest.variants[entry.variant].swept)
    return f"{entry.name} ({swept})" if swept else entry.name


def spelt(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {shown(own)}" for key, own in settings.items() if own is not None)


def _identity(run: Contents, entry: Entry) -> dict[str, Any]:
    """The columns that say which row this is. A swept `kernel` is not the kernel found."""
    taken = set(RESULT_COLUMNS[run.task]) - {"method"}
    swept = run.manifest.variants[entry.variant].swept
    return (
        {"item": entry.name}
        | entry.labels
        | {f"sweep_{key}" if key in taken else key: _cell(own) for key, own in swept.items()}
    )


def _holdout_columns(run: Contents) -> tuple[str, ...]:
    if not _has_holdout(run):
        return ()
    has_classes = any(own and "accuracy" in (own.result or ()) for _, own in run.records())
    return _HOLDOUT_COLUMNS + _CLASS_COLUMNS * has_classes


def _has_holdout(run: Contents) -> bool:
    return run.manifest.config.get("data", {}).get("holdout") is not None


def _cell(value: Any) -> Any:
    if isinstance(value, list):  # input names, or components
        return " | ".join(own["text"] if isinstance(own, dict) else str(own) for own in value)
    return spelt(value) if isinstance(value, dict) else value


def _chunks(rows: Iterable[dict[str, Any]], columns: list[str]) -> Iterator[pd.DataFrame]:
    cells = ([row.get(name) for name in columns] for row in rows)
    yield _table(list(islice(cells, _CHUNK)), columns)  # even if empty, for its header
    while chunk := list(islice(cells, _CHUNK)):
        yield _table(chunk, columns)


def _table(cells: list[list[Any]], columns: list[str]) -> pd.DataFrame:
    """Whole numbers stay whole in a column that has gaps."""
    table = pd.DataFrame(cells, columns=columns, dtype=object)
    whole = [name for name in columns if pd.api.types.infer_dtype(table[name]) == "integer"]
    return table.astype(dict.fromkeys(whole, "Int64"))
