"""Reports as single HTML files. `jaxcure.report.figures` has each of their figures."""

from jaxcure.report.writing import render_report, write_report

__all__ = ["render_report", "write_report"]
