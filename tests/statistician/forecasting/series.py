import numpy as np
import pandas as pd


def dated(y, step="MS", start="2015-01-01", name="y"):
    dates = pd.date_range(start, periods=len(y), freq=step, name="date")
    return pd.Series(np.asarray(y, float), dates, name=name)


def seasonal(months):
    return (1000 + 5 * months) * (1 + 0.2 * np.sin(2 * np.pi * months / 12))


def long_table(series):
    return pd.concat(series, names=["item"]).reset_index()
