"""Tiny real tables for the demo. All are in the public domain, as statsmodels states."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from jaxcure.data.reading.table import read_table


@dataclass(frozen=True)
class Example:
    """In a pair, the first column is the cause."""

    name: str
    description: str
    credit: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name("example_tables") / f"{self.name}.csv"

    def read(self) -> pd.DataFrame:
        return read_table(self.path)


ENGEL = Example(
    "engel",
    "Yearly income and food spending, in francs, of 235 Belgian households",
    "Engel (1857), as used by Koenker and Bassett, Econometrica 50 (1982)",
)
TRAVEL = Example(
    "travel",
    "Minutes on board, and dollars of fare plus the value of that time, of 840 intercity journeys",
    "Greene and Hensher (1997), from a 1987 study of travel in Australia",
)
JOURNEYS = Example(
    "journeys",
    "Four ways to make each of 210 intercity journeys, in minutes and dollars",
    TRAVEL.credit,
)
STACKLOSS = Example(
    "stackloss",
    "Air flow into a chemical plant and the ammonia that escaped, on 21 days",
    "Brownlee, Statistical Theory and Methodology in Science and Engineering (1965)",
)
CO2 = Example(
    "co2",
    "Carbon dioxide at Mauna Loa in ppm, monthly means of weekly values, 1990 to 2001",
    "Keeling and Whorf (2004), Carbon Dioxide Information Analysis Center",
)
