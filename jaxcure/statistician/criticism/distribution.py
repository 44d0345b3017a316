"""Are the errors of the promised size, and bell-shaped?"""

import math

import numpy as np
from scipy.special import chdtr, chdtrc, ndtri

from jaxcure.statistician.criticism.check import Check, smallest_of, two_sided
from jaxcure.statistician.criticism.errors import Errors
from jaxcure.statistician.inputs.axes import significant
from jaxcure.statistician.outliers import GROSS

_RARE = 0.005


def normal_quantiles(count: int) -> np.ndarray:
    return ndtri((np.arange(count) + 0.5) / count)


def check_size(errors: Errors) -> Check:
    count, total = len(errors), float(errors.values @ errors.values)
    ratio = math.sqrt(total / count)
    return Check(
        "size",
        "Errors have the size that the intervals imply",
        f"The errors are {significant(ratio, 2)} times the size that the model expects, so its "
        f"intervals are too {'narrow' if ratio > 1 else 'wide'}.",
        smallest_of(chdtr(count, total), chdtrc(count, total)),
    )


def check_tails(errors: Errors) -> Check:
    """Geary's ratio on the scale of Bonett and Seier (2002), and the most extreme error."""
    sizes = np.abs(errors.values - errors.values.mean())
    # Leaving outliers out must not hide heavy tails. A rare slip counts as the largest error kept.
    are_common = errors.left_out >= max(2, _RARE * len(sizes))
    stand_in = max(sizes.max(), GROSS * errors.values.std() * are_common)
    sizes = np.r_[sizes, np.full(errors.left_out, stand_in)]
    count, deviation = len(sizes), math.sqrt(np.mean(sizes**2))
    excess = math.sqrt(count + 2) * (13.29 * math.log(deviation / sizes.mean()) - 3) / 3.54
    largest = sizes.max() / deviation
    overall, extreme = two_sided(excess), count * two_sided(largest)
    sign = (
        "there are several outliers"
        if are_common
        else f"the largest is {largest:.1f} times their standard deviation, where about "
        f"{-ndtri(0.25 / count):.1f} is expected"
    )
    finding = (
        f"The errors have heavy tails: {sign}. Extreme values are likelier than in a bell curve."
        if excess > 0 or extreme < overall
        else "The errors have light tails: they keep within firmer limits than a bell curve does."
    )
    return Check("tails", "Extreme errors are rare", finding, smallest_of(overall, extreme))


def check_skew(errors: Errors) -> Check:
    """The gap between mean and median, which heavy tails alone do not widen."""
    values, median = errors.values, np.median(errors.values)
    scale = math.sqrt(math.pi / 2) * np.abs(values - median).mean()
    z = (values.mean() - median) / scale * math.sqrt(len(values) / (math.pi / 2 - 1))
    far, near = ("above", "below") if z > 0 else ("below", "above")
    return Check(
        "skew",
        "Errors are symmetric",
        f"The errors are lopsided: {errors.data.y_name} strays further {far} the predictions than "
        f"{near} them.",
        two_sided(z),
    )
