"""`--set NAME=VALUE`, for any method whose parameters are a frozen dataclass."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from trecqa.errors import InputError

Settings = TypeVar("Settings")

_TRUTH = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)


def override(defaults: Settings, values: Mapping[str, object]) -> Settings:
    """The defaults with some values replaced, each converted to the type of its field."""
    if not values:
        return defaults
    kinds = get_type_hints(type(defaults))
    changes = {}
    for given, value in values.items():
        name = given.replace("-", "_").lower()
        if name not in kinds:
            raise InputError(f"unknown setting {given!r}; the known ones are {', '.join(kinds)}")
        changes[name] = _convert(name, str(value), kinds[name])
    return dataclasses.replace(defaults, **changes)  # type: ignore[type-var]


def _convert(name: str, value: str, kind: Any) -> object:
    if kind is str:
        return value
    if kind is bool or get_origin(kind) is Literal:
        choices = _TRUTH if kind is bool else {choice.lower(): choice for choice in get_args(kind)}
        if value.lower() not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        return choices[value.lower()]
    try:
        number = kind(value)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {wanted}, 0 or more, not {value!r}")
    return number
