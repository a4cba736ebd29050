"""Options that several commands share."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_origin

import typer
from typer.core import TyperCommand

from trecqa.arguments import Option, spread
from trecqa.cli.output import safe
from trecqa.errors import InputError
from trecqa.options import COUNT, SETTINGS, SOURCES, Declared, Options, declared

if TYPE_CHECKING:
    from trecqa.collection import Collection

_SPACED_VALUE = re.compile(r'(\w+:)(?!.* (?:AND|OR|NOT) )([^\s"(\[{:/][^\s":]* [^":]+)')
_TAGS = re.compile(r"tagged:.*[ /][A-Z]+(?<!NOT)")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`->>` can be no option, so among the words of a query or a question it is one of them."""
        if any(parameter.name in ("query", "question") for parameter in self.params):
            args = [f" {arg}" if re.match(r"-[^-A-Za-z]|--[^A-Za-z]", arg) else arg for arg in args]
        return super().parse_args(ctx, args)


def joined(words: list[str]) -> str:
    """The shell takes the quotes off `author:"Mara Voss"`, so they are put back where they must have been."""
    parts = []
    for word in words:
        spaced = _SPACED_VALUE.fullmatch(word)
        if spaced and (len(words) > 1 or _TAGS.fullmatch(word)):  # one argument may be a whole query
            parts.append(f'{spaced[1]}"{spaced[2]}"')
        else:
            parts.append(word.removeprefix(" "))  # which `Command` put there
    return " ".join(parts)


def flag(name: str, option: Option) -> Any:
    spelt = option.flag or f"--{name.replace('_', '-')}"
    return typer.Option(spelt, min=option.min, metavar=option.metavar, help=option.help)


IndexOption = Annotated[
    str,
    typer.Option(
        "--index", "-i", envvar="TRECQA_INDEX", metavar="INDEX", help="The collection: a name or a path."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
PathsOption = Annotated[bool, typer.Option("--paths", help="Print only the results' files, each once.")]
OutputOption = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
CountOption = Annotated[int, flag("k", COUNT)]
SetOption = Annotated[list[str] | None, flag("settings", SETTINGS)]
SourceOption = Annotated[list[str] | None, flag("sources", SOURCES)]


def _model(what: str) -> Any:
    return typer.Option(metavar="MODEL", help=f"Another {what}, by name or folder.")


PipelineOption = Annotated[str | None, _model("spaCy pipeline")]
RankerOption = Annotated[str | None, _model("cross-encoder")]
ReaderOption = Annotated[str | None, _model("extractive reader")]
DeviceOption = Annotated[str | None, typer.Option(metavar="cpu|cuda", help="Where the neural models run.")]
TagOption = Annotated[str, typer.Option("--tag", help="The run's name, in its last column.")]
DepthOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Take only the best N of each list of --within.")
]
YesOption = Annotated[
    bool, typer.Option("--yes", "-y", help="Do not ask before losing what cannot be rebuilt.")
]


def with_flags(kind: type[Options], without: Sequence[str] = ()) -> Callable[[Callable[..., None]], Any]:
    """Give a command a flag for each field of its `options`."""
    fields = [field for field in declared(kind) if field.name not in without]
    pairs = [field.name for field in fields if get_origin(field.type) is Mapping]

    def gather(**given: Any) -> Options:
        given |= {name: assignments(given.get(name)) for name in pairs}
        return kind(**given)

    return lambda command: spread(command, map(_parameter, fields), gather)


def _parameter(field: Declared) -> Parameter:
    repeated = get_origin(field.type) in (Sequence, Mapping)
    type, default = (list[str] | None, None) if repeated else (field.type, field.default)
    annotation = Annotated[type, flag(field.name, field.option)]  # type: ignore[valid-type]
    return Parameter(field.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def confirm(action: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"add --yes to {action}")
    if not typer.confirm(safe(f"Really {action}?"), err=True):
        raise InputError("nothing was removed")


def open_collection(index: str, **models: str | None) -> "Collection":
    from trecqa.collection import Collection
    from trecqa.models.names import Models

    return Collection(index, Models(**{role: name for role, name in models.items() if name}))


def assignments(pairs: list[str] | None) -> dict[str, str]:
    if malformed := [pair for pair in pairs or [] if "=" not in pair]:
        raise typer.BadParameter(f"write NAME=VALUE, not {malformed[0]!r}", param_hint="--set")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs or [])}
