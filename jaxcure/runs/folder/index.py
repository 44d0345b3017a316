"""The page that lists a run's reports."""

from importlib.resources import files
from typing import Any

from jaxcure.data.reading.cells import counted
from jaxcure.runs.folder import tables
from jaxcure.runs.folder.layout import Entry, Record
from jaxcure.runs.folder.run import Run


def index_page(run: Run) -> str:
    import jinja2

    source = files(__package__).joinpath("index.html").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    rows = [_row(run, entry, record) for entry, record in run.records()]
    return template.render(name=run.folder.name, run=run, rows=rows)


def _row(run: Run, entry: Entry, record: Record | None) -> dict[str, Any]:
    result = record and record.result
    if not result:
        finding, detail = "", ""
    elif "pairs" in result:
        finding, detail = counted(result["links"], "direct link"), f"{result['arrows']:,} directed"
    elif run.task == "complete":
        finding, detail = (
            f"{counted(result['filled'], 'cell')} filled",
            "; ".join(result["relations"]),
        )
    elif run.task == "cause":
        names = {"x": result["x_name"], "y": result["y_name"]}
        finding = " → ".join(names.get(side, side) for side in result["direction"].split("->"))
        detail = result["reason"]
    else:
        finding, *others = [own["text"] for own in result.get("components", ())] or [""]
        detail = " ".join(others)
    return {
        "title": tables.title(run, entry),
        "link": run.file("report", entry),
        "status": tables.status(record),
        "error": record and record.error,
        "finding": finding,
        "detail": detail,
    }
