"""The methods by name, or a user's own by its class."""

import inspect
from collections.abc import Mapping

from trecqa.errors import InputError
from trecqa.filtering.method import Method, Settings, Training
from trecqa.filtering.methods.associative import AssociativeFilter
from trecqa.filtering.methods.classifier import DefaultClassifier
from trecqa.filtering.methods.clusters import PRESETS, ClusterFilter, ClusterSettings
from trecqa.filtering.methods.default import DefaultFilter
from trecqa.filtering.methods.margin import MarginFilter
from trecqa.settings import override

METHODS: dict[str, type[Method]] = {
    "default": DefaultFilter,
    "associative": AssociativeFilter,
    "margin": MarginFilter,
    "clusters": ClusterFilter,
}


def settings_of(method: str | type[Method], values: Mapping[str, object]) -> Settings:
    """A method's defaults, changed by a preset if one is named, and then by the other values."""
    settings = override(_class_of(method).defaults, values)
    if isinstance(settings, ClusterSettings):
        return override(override(settings, PRESETS[settings.preset]), values)
    return settings


def start(training: Training, settings: Settings, method: str | type[Method] | None = None) -> Method:
    """The method, trained. Unless it is given, it is the one of ours whose settings these are."""
    method = method or next(name for name, own in METHODS.items() if type(own.defaults) is type(settings))
    if method == "default" and training.mode != "adaptive":
        method = DefaultClassifier
    return _class_of(method)(training, settings)


def _class_of(method: object) -> type[Method]:
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}; the known ones are {', '.join(METHODS)}")
        return METHODS[method]
    if not (isinstance(method, type) and issubclass(method, Method)):
        raise InputError(f"method must be a name, or a subclass of Method (the class itself), not {method!r}")
    if inspect.isabstract(method):
        raise InputError(f"{method.__name__} must define {', '.join(sorted(method.__abstractmethods__))}")
    return method
