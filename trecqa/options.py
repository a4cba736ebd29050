"""The options of asking and searching, declared once.

A field added here is a keyword of `Collection`, a flag of the commands and a parameter of the web API.
"""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, get_args

from trecqa.arguments import Option, check_fields, unimported

if TYPE_CHECKING:
    from whoosh.query import Query as WhooshQuery
    from whoosh.scoring import WeightingModel
else:
    WhooshQuery = unimported("whoosh.query", "Query")
    WeightingModel = unimported("whoosh.scoring", "WeightingModel")

Query: TypeAlias = str | WhooshQuery
# Lists of docnos, in the order of some texts or by their ids.
Lists: TypeAlias = Iterable[Iterable[str]] | Mapping | None

HITS = 10  # that a search gives, unless told
COUNT = Option("How many results to give.", min=1, flag="-k", web_max=1000)
SETTINGS = Option("Change a parameter of the method.", flag="--set", metavar="NAME=VALUE", web=False)
SOURCES = Option("Use only documents from these paths.", flag="--source", metavar="GLOB")
WEIGHTING = Option(
    "bm25, bm25:k1=0.9,b=0.4, pl2, dfree, or a SMART scheme such as lnc.ltc.", metavar="SCHEME"
)
SEARCH_WEIGHTING = replace(WEIGHTING, help=f"Rank by words alone, with {WEIGHTING.help}")
SECTION = Option("A heading or term, or part of one; `Chapter > Heading` if it repeats.", metavar="NAME")
ASK_WEIGHTING = replace(WEIGHTING, help=f"{WEIGHTING.help}  [default: bm25; bnn.btn with a preset]")
PAGE = Option("A page or slide, counted from 1.", min=1, metavar="N")
START = Option("An offset in the text, such as the `start` of an answer or a hit.", min=0, metavar="N")
END = Option("The offset at which to stop.", min=0, metavar="N")
MEANING = Option("Rank plain words by meaning too, once embedded.", flag="--meaning/--no-meaning")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Those that asking and searching share. Values are checked as they are given."""

    weighting: Annotated[str | WeightingModel, WEIGHTING] = "bm25"
    sources: Annotated[Sequence[str], SOURCES] = ()
    settings: Annotated[Mapping[str, object], SETTINGS] = field(default_factory=dict)
    explain: Annotated[bool, Option("Show the parts of each score.")] = False

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class AskOptions(Options):
    k: Annotated[int, Option("How many answers to give.", min=1, max=100, flag="-k")] = 5
    _: KW_ONLY
    weighting: Annotated[str | WeightingModel, ASK_WEIGHTING] = ""
    bytes: Annotated[int, Option("The most UTF-8 bytes in a window.", min=4, web_max=10_000)] = 250
    method: Annotated[Literal["neural", "focus"], Option("focus is the Iowa paper's: rules and spaCy.")] = (
        "neural"
    )


@dataclass(frozen=True)
class _Within:
    within: Lists = None  # for each question, the docnos that it is confined to


@dataclass(frozen=True)
class AskManyOptions(AskOptions, _Within):
    """By the order of its bases, `within` comes before `k` in a call."""


@dataclass(frozen=True)
class SearchOptions(Options):
    k: Annotated[int, COUNT] = HITS
    _: KW_ONLY
    offset: Annotated[int, Option("How many of the best to skip.", min=0, web_max=100_000)] = 0
    literal: Annotated[bool, Option("Find the text exactly as typed, punctuation and case too.")] = False
    weighting: Annotated[str | WeightingModel, SEARCH_WEIGHTING] = ""
    meaning: Annotated[bool, MEANING] = True
    expand: Annotated[bool, Option("Add terms from the best matches.")] = False
    rerank: Annotated[bool, Option("Reorder the top with the cross-encoder.")] = False
    descendants: Annotated[bool, Option("Also find what lies under a MeSH concept.")] = False

    @property
    def scheme(self) -> str | WeightingModel:
        return self.weighting or Options.weighting


@dataclass(frozen=True)
class RankOptions(SearchOptions):
    k: Annotated[int, COUNT] = 1000
    within: Annotated[Lists, Option("Reorder these documents, and find no others.", web=False)] = None


@dataclass(frozen=True)
class SentenceOptions(SearchOptions):
    entities: Annotated[
        Sequence[str],
        Option("Require such an entity; repeat for several.", flag="--entity", metavar="TYPE[/TEXT]"),
    ] = ()
    fields: Annotated[bool, Option("Give the tagged and entities fields.", web=False)] = True
    concordance: Annotated[bool, Option("Align each match, with its context on both sides.")] = False
    count: Annotated[bool, Option("List the matched strings of all matches, by frequency.")] = False


@dataclass(frozen=True)
class Declared:
    """One option, as the commands and the web API need it."""

    name: str
    type: Any
    default: Any
    option: Option


def declared(kind: type[Options]) -> list[Declared]:
    defaults, parameters = kind(), inspect.signature(kind).parameters
    annotations = {name: get_args(parameter.annotation) for name, parameter in parameters.items()}
    return [
        Declared(name, _outside_python(type), getattr(defaults, name), option)
        for name, (type, option) in annotations.items()
    ]


def _outside_python(type: Any) -> Any:
    """A command or a request can only name a weighting."""
    return str if type == str | WeightingModel else type
