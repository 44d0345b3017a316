"""The compact view of a result in a notebook. It draws nothing, so it is quick."""

from typing import Any

from jaxcure.report.templating import render
from jaxcure.report.writing import kind_of


def to_html(result: Any) -> str:
    """An HTML fragment for a model, its criticism, a verdict, or the table of all pairs."""
    if hasattr(result, "findings"):
        return render("notebook.html", kind="criticism", result=result)
    kind = kind_of(result)
    return (
        result.to_html(max_rows=20)
        if kind == "pairs"
        else render("notebook.html", kind=kind, result=result)
    )
