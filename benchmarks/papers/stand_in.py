"""Generated data in the layout of the public data, for quick mode."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from jaxcure.data.pair_sets import LabelledPair
from jaxcure.data.simulate_paper import Setting, simulate_setting

_ROWS, _MONTHS = 120, 48


def write_stand_in(folder: Path) -> None:
    rng = np.random.default_rng(0)
    pairs = []
    for number, truth in enumerate([1, -1, 1, -1], 1):
        x, y = simulate_setting(rng, Setting(level=0.25), _ROWS)[::truth]
        pairs.append(LabelledPair(number, x, y, truth, 1.0, str(number)))
    write_pair_set(folder / "pairs/tuebingen", pairs)
    _write_series(folder / "series", rng)


def write_pair_set(folder: Path, pairs: Sequence[LabelledPair]) -> None:
    """The reverse of `load_pair_set`, in the Tübingen layout, without the pairs' sources."""
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    for pair in pairs:
        np.savetxt(folder / f"pair{pair.id:04}.txt", np.column_stack([pair.x, pair.y]))
        cause, effect = (1, 2)[:: pair.truth]
        index.append([pair.id, cause, cause, effect, effect, pair.weight])
    np.savetxt(folder / "pairmeta.txt", index)


def _write_series(folder: Path, rng: np.random.Generator) -> None:
    """Two seasonal series with a trend. Each "published" error is the noise's own size."""
    (folder / "reference").mkdir(parents=True, exist_ok=True)
    month, noise = np.arange(_MONTHS), {"01-airline": 0.3, "02-solar": 0.6}
    for name, size in noise.items():
        y = 20 + month / 10 + 3 * np.sin(2 * np.pi * month / 12) + rng.normal(0, size, _MONTHS)
        marks = {"extrap_test": month >= _MONTHS - 6, "interp_test": month % 8 == 3}
        table = pd.DataFrame(marks).astype(int).assign(x=1950 + month / 12, y=y)
        table.to_csv(folder / f"{name}.csv", index=False)
    errors = pd.DataFrame({"ABCD-acc": noise}).rename_axis("dataset")
    for task in ("extrap", "interp"):
        errors.to_csv(folder / f"reference/{task}_rmse_raw.csv")
