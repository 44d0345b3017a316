"""Checking TOML against types, with messages that name the place and the fix."""

import difflib
import json
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from jaxcure.errors import InputError

Schema = dict[str, Any]
"""For each key, a type or the schema of a table."""

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def schema_of(record: type) -> Schema:
    """The schema of a struct or dataclass."""
    schema = get_type_hints(record, include_extras=True)
    for key, kind in schema.items():
        for option in _options(kind):
            if is_dataclass(option) or hasattr(option, "__struct_fields__"):
                schema[key] = schema_of(option)
    return schema


def checked(value: Any, kind: Any, place: str, whole: Schema) -> Any:
    """`value` as `kind`, a type or a schema. `whole` is where a misplaced key might belong."""
    if not isinstance(kind, dict):
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError:
            wanted = " or ".join(dict.fromkeys(map(_in_words, _options(kind))))
            fix = _fix(value, kind, place)
            raise InputError(f"{place} must be {wanted}, not {shown(value)}{fix}") from None
    if not isinstance(value, dict):
        raise InputError(f"{place} must be a table, not {shown(value)}; put keys under [{place}]")
    prefix = f"{place}." if place else ""
    for key in value:
        if key not in kind:
            raise InputError(f"unknown key {prefix}{key}; {_suggestion(key, kind, prefix, whole)}")
    return {key: checked(own, kind[key], prefix + key, whole) for key, own in value.items()}


def shown(value: Any) -> str:
    """A value much as TOML spells it."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:59] + "…"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f"; did you mean {shown(close[0])}?" if close else ""


def _suggestion(key: str, schema: Schema, prefix: str, whole: Schema) -> str:
    places = [place for place in _places(whole) if place.rpartition(".")[2] == key]
    if places:
        table = min(places, key=lambda place: place.count(".")).rpartition(".")[0]
        return f"it belongs under [{table}]" if table else "it belongs above the first [table]"
    if close := difflib.get_close_matches(key.lower(), list(schema), n=1):
        return f"did you mean {prefix}{close[0]}?"
    return f"the keys here are {', '.join(schema)}"


def _places(schema: Schema, prefix: str = "") -> Iterator[str]:
    for key, kind in schema.items():
        yield prefix + key
        if isinstance(kind, dict):
            yield from _places(kind, f"{prefix}{key}.")


def _options(kind: Any) -> list[Any]:
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    return [option for option in options if option is not NoneType]


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(map(shown, parts))
    if origin is Annotated:
        return f"{_in_words(parts[0])} {parts[1].description}"
    if origin is dict:
        return "a table"
    if origin is tuple:
        return "[low, high]"
    return "a list of such values" if origin is list else _WORDS[kind]


def _fix(value: Any, kind: Any, place: str) -> str:
    def fits(other: Any, strict: bool = True) -> bool:
        try:
            msgspec.convert(other, kind, strict=strict)
        except msgspec.ValidationError:
            return False
        return True

    if isinstance(value, list):
        sweepable = place == "seed" or place.startswith("settings.")
        return "; to try several, put the list under [sweep]" if sweepable else ""
    if not isinstance(value, str):
        return "; put it in quotes" if not isinstance(value, dict) and fits(str(value)) else ""
    if fits(value, strict=False):
        return "; leave out the quotes"
    literals = [option for option in _options(kind) if get_origin(option) is Literal]
    return did_you_mean(value, [word for option in literals for word in get_args(option)])
