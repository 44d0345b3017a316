"""Models with known kernels, made without a fit so that nothing large compiles."""

import numpy as np
import pandas as pd

from jaxcure.gp import OnHost
from jaxcure.gp.dense import square_root
from jaxcure.gp.outcomes import LINKS
from jaxcure.kernels import SE, WN, C, Cat, Lin, Per
from jaxcure.statistician.inputs.observations import observe
from jaxcure.statistician.member import Member
from jaxcure.statistician.searched import SearchedModel
from jaxcure.statistician.settings import Settings

AWKWARD = '<script>alert("é")</script> $x_1$ 気温'


def model_of(x, y, kernel, transform="identity"):
    data = observe(x, y)
    member = Member(data, kernel, LINKS[transform], None)
    return SearchedModel(
        data, (member,), (), np.zeros(0, int), None, (), Settings(search=False), start=kernel
    )


def draw(kernel, x, rng):
    return square_root(OnHost(kernel).gram(x)) @ rng.standard_normal(len(x))


def monthly(name="sales"):
    rng, months = np.random.default_rng(0), np.arange(72)
    y = 20 + 0.1 * months + 2 * np.sin(months * np.pi / 6) + 0.3 * rng.standard_normal(72)
    x = pd.Series(pd.date_range("2015-01-01", periods=72, freq="MS"), name="month")
    kernel = Lin(location=17500.0, scale=0.003) + Per(period=365.2425, lengthscale=3.0, scale=2.0)
    return model_of(x, pd.Series(y, name=name), kernel + C(scale=25.0) + WN(scale=0.3))


def table(name="price", rows=200):
    """y = 3·a + a·b + the shop's level. `idle` plays no part."""
    rng = np.random.default_rng(0)
    a, b, idle = rng.uniform(-1, 1, (3, rows))
    shop = rng.integers(3, size=rows)
    x = pd.DataFrame({name: a, "b": b, "shop": np.array(["$a$", "<b>", "ç"])[shop], "idle": idle})
    y = 3 * a + a * b + 0.5 * shop + 0.1 * rng.standard_normal(rows)
    kernel = Lin(scale=3.0) + SE(lengthscale=2.0) * Lin(column=1) + Cat(column=2)
    return model_of(x, pd.Series(y, name="y"), kernel + C() + WN(scale=0.1))
