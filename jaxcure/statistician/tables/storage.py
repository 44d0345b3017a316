"""A table's response as MessagePack: its blocks and weights, from which all else is recomputed."""

from typing import Any

import msgspec
import numpy as np

from jaxcure.gp.likelihoods import AnyLikelihood
from jaxcure.gp.regression.blocks import Effect, Levels, Rows, Variable
from jaxcure.gp.regression.design import Design
from jaxcure.gp.regression.joint import Joint
from jaxcure.gp.regression.laplace import Fit
from jaxcure.gp.regression.stack import Regression, Sample
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.tables.responses import AnyResponse
from jaxcure.statistician.tables.variables import cells_of

_NUMBER_TYPES = {"f": "<f8", "i": "<i8", "b": "|b1"}


class _StoredFit(msgspec.Struct):
    blocks: list[int]
    """Positions among the regression's."""
    likelihood: AnyLikelihood
    variances: np.ndarray
    weights: np.ndarray
    doubt: np.ndarray | None


class _StoredRegression(msgspec.Struct):
    own: np.ndarray
    signs: dict[int, int]
    y: np.ndarray
    blocks: list[Effect | Levels | Joint]
    fits: list[_StoredFit]
    shares: list[float]


class _StoredResponse(msgspec.Struct):
    variables: list[Variable]
    response: msgspec.Raw


def packed(response: AnyResponse) -> bytes:
    encoder = msgspec.msgpack.Encoder(enc_hook=_plain)
    variables = list(response.regressions[0].sample.table.variables)
    return encoder.encode(_StoredResponse(variables, msgspec.Raw(encoder.encode(response))))


def unpacked(packed: bytes, data: Inputs) -> AnyResponse:
    def restore(kind: type, value: Any) -> Any:
        if kind is np.ndarray:
            number_type, shape, content = value
            return np.frombuffer(content, _NUMBER_TYPES[number_type]).reshape(shape).copy()
        return _regression(msgspec.convert(value, _StoredRegression, dec_hook=restore), table)

    stored = msgspec.msgpack.decode(packed, type=_StoredResponse, dec_hook=restore)
    table = Rows(cells_of(data), stored.variables)
    return msgspec.msgpack.decode(stored.response, type=AnyResponse, dec_hook=restore)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        kind = value.dtype.kind
        return kind, value.shape, value.astype(_NUMBER_TYPES[kind]).tobytes()
    blocks = list(dict.fromkeys(block for fit in value.fits for block in fit.design.blocks))
    fits = [
        _StoredFit(
            list(map(blocks.index, f.design.blocks)), f.likelihood, f.variances, f.weights, f.doubt
        )
        for f in value.fits
    ]
    return _StoredRegression(
        value.sample.own, dict(value.sample.signs), value.y, blocks, fits, value.shares.tolist()
    )


def _regression(stored: _StoredRegression, table: Rows) -> Regression:
    rows = table.take(stored.own)
    fits = [
        Fit(
            Design([stored.blocks[i] for i in f.blocks], rows),
            stored.y,
            f.likelihood,
            f.variances,
            f.weights,
            f.doubt,
        )
        for f in stored.fits
    ]
    return Regression(Sample(table, stored.own, stored.signs), stored.y, fits, stored.shares)
