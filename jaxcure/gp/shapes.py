"""Shape checks at the core's entry points. Broadcasting would turn a slip into a wrong number."""

import numpy as np
from jaxtyping import ArrayLike

from jaxcure.errors import InputError
from jaxcure.kernels.base import Points, as_rows


def check_shapes(x: Points, y: ArrayLike, noise: ArrayLike) -> None:
    """x is (n,) or (n, d), y is (n,), and noise is one number or (n,)."""
    import chex  # slow to load, and the statistician's own calls need no check

    x_like, y_like, noise_like = (np.broadcast_to(0, np.shape(each)) for each in (x, y, noise))
    try:
        chex.assert_rank([x_like, noise_like], [{1, 2}, {0, 1}])
        chex.assert_shape(y_like, (len(as_rows(x)),))
        chex.assert_is_broadcastable(noise_like.shape, y_like.shape)
    except AssertionError as error:
        raise InputError(
            "x must be (n,) or (n, d), y (n,), and noise one number or (n,); "
            f"they are {x_like.shape}, {y_like.shape} and {noise_like.shape}"
        ) from error
