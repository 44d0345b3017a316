"""Every figure of the reports. Each draws on `ax`, or on a new pyplot figure, and returns it."""

from jaxcure.report.figures.cause import (
    plot_chains,
    plot_chances,
    plot_conditional,
    plot_evidence,
    plot_pair,
    plot_pair_matrix,
)
from jaxcure.report.figures.checks import (
    plot_autocorrelation,
    plot_comparison,
    plot_errors,
    plot_periodogram,
    plot_quantiles,
    plot_witness,
)
from jaxcure.report.figures.effects import (
    plot_calibration,
    plot_effect,
    plot_effects,
    plot_held_out,
    plot_importance,
    plot_interaction,
)
from jaxcure.report.figures.gaps import plot_filled, plot_gaps
from jaxcure.report.figures.graph import plot_graph, plot_link
from jaxcure.report.figures.search import plot_search
from jaxcure.report.figures.series import (
    plot_backtest,
    plot_component,
    plot_driver,
    plot_fit,
    plot_forecast,
    plot_known_effects,
    plot_paths,
    plot_residuals,
    plot_running_sum,
)

__all__ = [
    "plot_autocorrelation",
    "plot_backtest",
    "plot_calibration",
    "plot_chains",
    "plot_chances",
    "plot_comparison",
    "plot_component",
    "plot_conditional",
    "plot_driver",
    "plot_effect",
    "plot_effects",
    "plot_errors",
    "plot_evidence",
    "plot_filled",
    "plot_fit",
    "plot_forecast",
    "plot_gaps",
    "plot_graph",
    "plot_held_out",
    "plot_importance",
    "plot_interaction",
    "plot_known_effects",
    "plot_link",
    "plot_pair",
    "plot_pair_matrix",
    "plot_paths",
    "plot_periodogram",
    "plot_quantiles",
    "plot_residuals",
    "plot_running_sum",
    "plot_search",
    "plot_witness",
]
