import sys
import textwrap

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project [1]")  # brackets mean something to a glob


@pytest.fixture
def twin(tmp_path):
    return Project(tmp_path / "twin")


class Project:
    """A folder with a config and its data."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.path, self.out = folder, folder / "run.toml", folder / "out"
        self.command = [sys.executable, "-m", "jaxcure", "run", str(self.path)]

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), "utf-8")
        return path

    def config(self, text="", method="reci", top=""):
        """The smallest config with a cheap method, and more."""
        settings = f'[settings]\nmethod = "{method}"\n' if method else ""
        head = f'task = "cause"\noutput = "out"\n{top}\n[data]\nfiles = "pairs/*.csv"\n'
        return self.write("run.toml", head + settings + textwrap.dedent(text))

    def pair(self, number, rows=None):
        """Pair n has 30 + n rows, which lets a user's function tell them apart."""
        rng = np.random.default_rng(number)
        x = rng.random(rows or 30 + number)
        table = pd.DataFrame({"a": x, "b": x**3 + 0.05 * rng.normal(size=len(x))}).round(6)
        self.write(f"pairs/{number}.csv", table.to_csv(index=False))
        return table

    def pairs(self, count):
        return [self.pair(number) for number in range(count)]

    def sales(self, stores=("north", "south"), months=24):
        rng, dates = np.random.default_rng(0), pd.date_range("2020-01", periods=months, freq="MS")
        trend = -30 + 2.0 * np.arange(months)
        table = pd.concat(
            pd.DataFrame({"month": dates, "store": store, "sales": trend + rng.normal(size=months)})
            for store in stores
        ).round({"sales": 3})
        self.write("sales.csv", table.to_csv(index=False))
        return table

    def table(self):
        return (self.out / "results.csv").read_text("utf-8")

    def stamps(self):
        """Each stored result with its identity on disk, which changes if it is written again."""
        files = (self.out / "items").glob("*.json")
        return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}
