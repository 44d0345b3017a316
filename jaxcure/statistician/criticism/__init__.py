"""Model criticism: where does the data disagree with the model that was found for it?"""

from jaxcure.statistician.criticism.check import Check
from jaxcure.statistician.criticism.result import Criticism, criticise

__all__ = ["Check", "Criticism", "criticise"]
