"""The search of a series, and of a table."""

from jaxcure.numerics.sizes import EXACT_FIT_ROWS, EXACT_SCREEN_ROWS, EXACT_SERIES_ROWS
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.search.moves import neighbours
from jaxcure.statistician.search.strategy import Blocking, Strategy
from jaxcure.statistician.search.table_moves import noise_neighbours, over_columns, table_neighbours

SERIES = Strategy(
    adapt=lambda language, data: language,
    moves=neighbours,
    extra_rounds=0,
    closing_moves=None,
    screen=Blocking(96, 16),
    final=Blocking(256, 32),
    exact_rows=EXACT_SERIES_ROWS,
    reads_steps=True,
    shortest_start=0.0,
    product_penalty=0.0,
)
TABLE = Strategy(
    adapt=over_columns,
    moves=table_neighbours,
    extra_rounds=7,  # each input needs a move or two of its own
    closing_moves=noise_neighbours,
    screen=Blocking(EXACT_SCREEN_ROWS, 1),
    final=Blocking(EXACT_FIT_ROWS, 1),
    exact_rows=EXACT_FIT_ROWS,
    reads_steps=False,
    shortest_start=0.1,
    product_penalty=2.0,  # a product of slowly varying factors can imitate their sum
)


def strategy_for(inputs: Inputs) -> Strategy:
    return SERIES if inputs.is_series else TABLE
