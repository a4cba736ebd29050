"""The methods by name."""

from collections.abc import Mapping

from trecqa.errors import InputError
from trecqa.filtering.game import DefaultSettings
from trecqa.filtering.method import Method, Settings, Training
from trecqa.filtering.methods.associative import AssociativeFilter, AssociativeSettings
from trecqa.filtering.methods.classifier import DefaultClassifier
from trecqa.filtering.methods.clusters import PRESETS, ClusterFilter, ClusterSettings
from trecqa.filtering.methods.default import DefaultFilter
from trecqa.filtering.methods.margin import MarginFilter, MarginSettings
from trecqa.settings import override

METHODS: dict[str, Settings] = {
    "default": DefaultSettings(),
    "associative": AssociativeSettings(),
    "margin": MarginSettings(),
    "clusters": ClusterSettings(),
}


def settings_of(method: str, values: Mapping[str, object]) -> Settings:
    """A method's defaults, changed by a preset if one is named, and then by the other values."""
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; the known ones are {', '.join(METHODS)}")
    settings = override(METHODS[method], values)
    if isinstance(settings, ClusterSettings):
        return override(override(settings, PRESETS[settings.preset]), values)
    return settings


def start(training: Training, settings: Settings) -> Method:
    """The method whose settings these are, trained."""
    match settings:
        case DefaultSettings():
            return (DefaultFilter if training.mode == "adaptive" else DefaultClassifier)(training, settings)
        case AssociativeSettings():
            return AssociativeFilter(training, settings)
        case MarginSettings():
            return MarginFilter(training, settings)
        case ClusterSettings():
            return ClusterFilter(training, settings)
    raise TypeError(settings)
