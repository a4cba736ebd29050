"""Arguments of the Python API, held to their annotations: each gets its evident meaning, or an `InputError`."""

import inspect
import operator
import os
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, wraps
from numbers import Real
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Concatenate,
    Literal,
    NoReturn,
    ParamSpec,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
)

from trecqa.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])
Fields = ParamSpec("Fields")
Gathered = TypeVar("Gathered")
Owner = TypeVar("Owner")
Given = TypeVar("Given")
Result = TypeVar("Result")
PathLike = str | os.PathLike[str]

_LISTS = (Iterable, Sequence)


@dataclass(frozen=True)
class Option:
    """What an annotation says of an option, besides its type."""

    help: str
    min: int | None = None
    max: int | None = None
    flag: str = ""  # on the command line, if it is not `--` and the name
    metavar: str | None = None
    web: bool = True  # whether a request may give it
    web_max: int | None = None  # a server is shared, so it does less for one request


def unimported(module: str, name: str) -> type:
    """Stands for a class in an annotation, without importing it: if there is an instance, it is imported."""

    class Unimported(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, getattr(sys.modules.get(module), name, ()))

    return Unimported(name, (), {"__module__": module})


def checked(function: Function) -> Function:
    """Convert each argument by its annotation. One in quotes, which spares an import, is left alone."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = _bind(function.__name__, signature, args, kwargs)
        for name, value in given.arguments.items():
            parameter = signature.parameters[name]
            convert_one = _flatten if parameter.kind is parameter.VAR_POSITIONAL else convert
            given.arguments[name] = convert_one(name, value, parameter.annotation)
        return function(*given.args, **given.kwargs)

    return cast(Function, call)


def takes(
    kind: Callable[Fields, Gathered],
) -> Callable[
    [Callable[[Owner, Given, Gathered], Result]], Callable[Concatenate[Owner, Given, Fields], Result]
]:
    """Callers of a method give the fields of its `options` one by one, and type checkers know them."""

    def decorate(method: Callable[[Owner, Given, Gathered], Result]) -> Any:
        _, first, _ = inspect.signature(method).parameters.values()

        @wraps(method)
        def call(self: Owner, options: Gathered, **given: Any) -> Result:
            return method(self, convert(first.name, given[first.name], first.annotation), options)

        return spread(call, inspect.signature(kind).parameters.values(), kind)

    return decorate


def spread(
    function: Callable[..., Any], parameters: Iterable[inspect.Parameter], gather: Callable[..., object]
) -> Any:
    """The function with these parameters in the place of `options`, which `gather` makes from their values."""
    added = {parameter.name: parameter for parameter in parameters}
    signature = inspect.signature(function)
    flat = [
        parameter
        for own in signature.parameters.values()
        for parameter in (added.values() if own.name == "options" else [own])
    ]
    signature = signature.replace(parameters=flat)

    @lru_cache(64)  # binding takes a tenth of the time of a short query
    def names(positional: int, *keywords: str) -> list[str]:
        _bind(function.__name__, signature, (None,) * positional, dict.fromkeys(keywords))
        return [*list(signature.parameters)[:positional], *keywords]

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        own, chosen = {}, {}
        for name, value in zip(names(len(args), *kwargs), (*args, *kwargs.values()), strict=True):
            if name not in added:
                own[name] = value
            elif value is not None:
                chosen[name] = value
        return function(**own, options=gather(**chosen))

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def _bind(name: str, signature: inspect.Signature, args: tuple, kwargs: dict) -> inspect.BoundArguments:
    try:
        return signature.bind(*args, **kwargs)
    except TypeError as error:
        known = ", ".join(parameter for parameter in signature.parameters if parameter != "self")
        raise InputError(f"{name}(): {error}; it takes {known or 'nothing'}") from None


def check_fields(record: Any) -> None:
    """Convert a frozen dataclass's fields, from its `__post_init__`."""
    for name, field in record.__dataclass_fields__.items():
        if (value := getattr(record, name)) is not field.default:
            object.__setattr__(record, name, convert(name, value, field.type))


def convert(name: str, value: Any, kind: Any) -> Any:
    """The value as the annotation `kind` wants it. `name` is for the message."""
    if type(value) is kind or (type(kind) is UnionType and type(value) in kind.__args__):
        return value
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _in_range(name, convert(name, value, parts[0]), parts[1])
    if origin in (Union, UnionType):
        if value is None and NoneType in parts:
            return None
        if os.PathLike[str] in parts:
            return _path(name, value)
        fitting = (part for part in parts[1:] if isinstance(value, get_origin(part) or part))
        if parts[0] is str and NoneType not in parts and not isinstance(value, kind):
            _refuse(name, f"of the type {' or '.join(part.__name__ for part in parts)}", value)
        return convert(name, value, next(fitting, parts[0]))
    if origin in _LISTS:
        return _list(name, value, parts[0])
    if origin is Mapping:
        keys, values = parts
        items = convert(name, value, Mapping).items()
        return {convert(f"a key of {name}", k, keys): convert(f"{name}[{k!r}]", v, values) for k, v in items}
    if origin is Literal:
        known = isinstance(value, str) and value in parts
        return str(value) if known else _refuse(name, f"one of {', '.join(parts)}", value)
    if kind is Path:
        return Path(_path(name, value))
    if kind is bool:
        known = getattr(value, "ndim", 0) == 0 and value in (True, False)  # NumPy's too
        return bool(value) if known else _refuse(name, "True or False", value)
    if kind is int:
        with suppress(TypeError):
            if not isinstance(value, bool):
                return operator.index(value)
        _refuse(name, "a whole number", value)
    if kind is float:
        known = isinstance(value, Real) and not isinstance(value, bool)
        return float(value) if known else _refuse(name, "a number", value)
    if isinstance(kind, type) and kind is not inspect.Parameter.empty and not isinstance(value, kind):
        _refuse(name, f"of the type {kind.__name__}", value)
    return value


def _list(name: str, values: Any, kind: Any) -> tuple:
    items = values if type(values) is list else _items(name, values, kind)
    if get_origin(kind) in _LISTS and any(isinstance(item, str | os.PathLike) for item in items):
        _refuse(name, "a list of lists", items)
    return tuple(convert(f"{name}[{place}]", item, kind) for place, item in enumerate(items))


def _items(name: str, values: Any, kind: Any) -> list:
    """One string or path stands for itself, not for its letters."""
    # So does any other single item that can be iterated over, such as Whoosh's `Or`.
    item_types = get_args(kind) if isinstance(kind, UnionType) and kind != PathLike else ()
    if isinstance(values, (str, os.PathLike, *item_types)):
        values = [values]
    # A dictionary or a data frame would give its keys, and bytes their numbers.
    if isinstance(values, Mapping | bytes) or hasattr(values, "columns"):
        _refuse(name, "a list", values)
    try:
        iterator = iter(values)
    except TypeError:
        _refuse(name, "a list", values)
    return list(iterator)


def _flatten(name: str, values: tuple, kind: Any) -> tuple:
    """A list among `*paths` stands for its items."""
    items = tuple(item for value in values for item in _list(name, value, kind))
    return items or _refuse(name, "one or more", [])


def as_path(value: PathLike) -> Path:
    return Path(_path("the path", value))


def _path(name: str, value: Any) -> str:
    known = isinstance(value, str | os.PathLike)
    return os.fsdecode(value) if known else _refuse(name, "a string or a path", value)


def _in_range(name: str, value: Any, option: Option) -> Any:
    if option.min is not None and value < option.min:
        _refuse(name, f"{option.min:,} or more", value)
    if option.max is not None and value > option.max:
        _refuse(name, f"{option.max:,} or less", value)
    return value


def _refuse(name: str, wanted: str, value: object) -> NoReturn:
    raise InputError(f"{name} must be {wanted}, not {' '.join(reprlib.repr(value).split())}")
