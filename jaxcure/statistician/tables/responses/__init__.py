"""How regressions on a table's inputs give the distribution of y."""

from jaxcure.statistician.tables.responses.amounts import Amounts
from jaxcure.statistician.tables.responses.classes import Classes
from jaxcure.statistician.tables.responses.counts import Counts
from jaxcure.statistician.tables.responses.hurdle import Hurdle
from jaxcure.statistician.tables.responses.response import Predictive, Response

AnyResponse = Amounts | Classes | Counts | Hurdle

__all__ = ["Amounts", "AnyResponse", "Classes", "Counts", "Hurdle", "Predictive", "Response"]
