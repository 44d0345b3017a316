"""Models as versioned JSON."""

import hashlib
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from jaxcure.data.limits import check_bytes
from jaxcure.errors import InputError
from jaxcure.files import PathLike, write_output
from jaxcure.gp.outcomes import LINKS
from jaxcure.kernels import parse
from jaxcure.statistician.baseline import baseline_rows
from jaxcure.statistician.changes.reading import Change
from jaxcure.statistician.inputs.axes import AnyAxis
from jaxcure.statistician.inputs.observations import Label, Observations
from jaxcure.statistician.member import Member
from jaxcure.statistician.migrations import migrated
from jaxcure.statistician.model import Model, Round
from jaxcure.statistician.outliers import Jump, fitted_rows
from jaxcure.statistician.searched import SearchedModel
from jaxcure.statistician.settings import Settings
from jaxcure.statistician.tables.model import TableModel
from jaxcure.statistician.tables.storage import packed, unpacked

FORMAT = "jaxcure-model"
VERSION = 3


class _StoredMember(msgspec.Struct):
    kernel: str
    transform: str
    mean: float | None
    weight: float
    y: list[float] | None = None
    """The values that it is conditioned on, where they are its own."""


class _StoredModel(msgspec.Struct):
    members: list[_StoredMember]
    settings: Settings
    rounds: tuple[Round, ...]
    stopped_early: bool
    outlier_rows: list[int]
    jump: Jump | None
    axes: tuple[AnyAxis, ...]
    y_name: str
    x: list[list[float]]
    """One list an input."""
    y: list[float]
    noise: list[float] | None
    ensemble: tuple[_StoredMember, ...] = ()
    missing: tuple[tuple[int, int], ...] = ()
    """The row and column of each missing number."""
    start: str | None = None
    atoms: tuple[str, ...] | None = None
    adjusted_y: list[float] | None = None
    members_forecast: bool = True
    has_drivers: bool = False
    changes: tuple[Change, ...] = ()
    labels: tuple[Label, ...] = ()
    response: bytes | None = None
    """Of a table, in place of `members`."""


class _File(msgspec.Struct):
    format: str
    version: int
    checksum: str = ""
    """Of the model's JSON without white space: one changed digit would be a wrong forecast."""
    model: msgspec.Raw = msgspec.Raw(b"null")


def save(model: Model, path: PathLike) -> None:
    data = model.data
    stored = _StoredModel(
        [],
        model.settings,
        (),
        model.stopped_early,
        model.outlier_rows.tolist(),
        None,
        data.axes,
        data.y_name,
        data.x.T.tolist(),
        data.y.tolist(),
        data.noise.tolist() if data.noise.any() else None,
        missing=tuple((row, column) for row, column in np.argwhere(data.missing).tolist()),
        has_drivers=data.has_drivers,
        labels=data.labels,
    )
    if isinstance(model, TableModel):
        stored.response = packed(model.response)
    elif isinstance(model, SearchedModel):
        stored.members = [_stored(member, model) for member in model.members]
        stored.ensemble = tuple(_stored(member, model) for member in model.ensemble)
        stored.rounds, stored.jump, stored.members_forecast = (
            model.rounds,
            model.jump,
            model.members_forecast,
        )
        stored.changes = model.changes
        stored.start = None if model.start is None else str(model.start)
        stored.atoms = None if model.atoms is None else tuple(map(str, model.atoms))
        stored.adjusted_y = None if model.adjusted_y is None else model.adjusted_y.tolist()
    body = msgspec.Raw(msgspec.json.encode(stored))
    write_output(path, msgspec.json.encode(_File(FORMAT, VERSION, _checksum(body), body)))


def load(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote. Define any atoms of your own first."""
    try:
        check_bytes(Path(path).stat().st_size)
        file = msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=_File)
        if file.format != FORMAT:
            raise ValueError(f"its format is {file.format!r}")
        if file.version > VERSION:
            raise InputError(f"it has format version {file.version}, from a newer jaxcure; upgrade")
        if file.checksum != _checksum(file.model):
            raise ValueError("its checksum does not match")
        stored = migrated(msgspec.json.decode(file.model), file.version)
        return _model(msgspec.convert(stored, _StoredModel))
    except (OSError, InputError) as error:
        raise InputError(f"cannot load {path}: {getattr(error, 'strerror', error)}") from error
    except (ValueError, LookupError, TypeError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(f"{path} is damaged, or is not a saved jaxcure model: {error}") from error


def _model(stored: _StoredModel) -> Model:
    x = np.column_stack(stored.x)
    noise = np.array(stored.noise or np.zeros(len(x)))
    missing = np.zeros(x.shape, bool)
    missing[*np.array(stored.missing, int).reshape(-1, 2).T] = True
    data = Observations(
        stored.axes,
        x,
        missing,
        stored.y_name,
        np.array(stored.y),
        noise,
        has_drivers=stored.has_drivers,
        is_table=stored.response is not None,
        labels=stored.labels,
    )
    outliers = np.array(stored.outlier_rows, int)
    if stored.response is not None:
        return TableModel(
            data, stored.settings, unpacked(stored.response, data), outliers, stored.stopped_early
        )
    if not stored.members:
        raise ValueError("it has no members")
    adjusted_y = None if stored.adjusted_y is None else np.array(stored.adjusted_y)
    fitted = fitted_rows(baseline_rows(data, adjusted_y), outliers, stored.jump)

    def member(own: _StoredMember) -> Member:
        rows = fitted if own.y is None else replace(fitted, y=np.array(own.y))
        return Member(rows, parse(own.kernel), LINKS[own.transform], own.mean, own.weight)

    return SearchedModel(
        data,
        tuple(map(member, stored.members)),
        tuple(map(member, stored.ensemble)),
        outliers,
        stored.jump,
        stored.rounds,
        stored.settings,
        stored.stopped_early,
        None if stored.start is None else parse(stored.start),
        None if stored.atoms is None else tuple(map(parse, stored.atoms)),
        adjusted_y,
        stored.members_forecast,
        stored.changes,
    )


def _stored(member: Member, model: SearchedModel) -> _StoredMember:
    own_y = None if np.array_equal(member.data.y, model.best.data.y) else member.data.y.tolist()
    return _StoredMember(str(member.kernel), member.transform, member.mean, member.weight, own_y)


def _checksum(body: msgspec.Raw) -> str:
    # Decoding first makes it blind to how an editor lays out or escapes the text.
    return hashlib.sha256(
        msgspec.json.encode(msgspec.json.decode(body), order="sorted")
    ).hexdigest()
