"""What a request may say. Nothing here can name a file, a URL or a model, and unknown names are refused."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar, get_origin

from fastapi import Depends, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model

from trecqa.arguments import Option
from trecqa.collection import Collection
from trecqa.errors import InputError
from trecqa.options import (
    COUNT,
    HITS,
    AskOptions,
    Declared,
    Options,
    SearchOptions,
    SentenceOptions,
    declared,
)
from trecqa.store.documents import StoredDocument

MAX_ITEMS = 100  # in a list


async def _collection(request: Request) -> Collection:  # async, or it would cost a trip to a thread
    return request.app.state.collection


Served = Annotated[Collection, Depends(_collection)]
Model = TypeVar("Model")
InQuery = Annotated[Model, Query()]


def stored(collection: Collection, docno: str) -> StoredDocument:
    """Unlike the library, this never takes a docno for a path."""
    with collection.snapshot() as snapshot:
        if (number := snapshot.number(docno)) is None:
            raise InputError(f"there is no document {docno!r}; it may have been removed")
        return snapshot.documents([number])[0]


def _plain_glob(glob: str) -> str:
    # The library would look these up in the file system. Any other glob only meets the stored names.
    if glob == "." or ".." in glob.split("/") or glob.startswith(("./", "..", "~")):
        raise InputError(
            f"the source {glob!r} is relative to a folder; give its last parts, as in `papers/*.pdf`"
        )
    return glob


def _limits(option: Option) -> Any:
    return Field(ge=option.min, le=option.web_max or option.max, description=option.help)


HowMany = Annotated[int, _limits(COUNT)]
Docno = Annotated[str, Field(description="A document's docno; a path is not accepted.")]
Sources = Annotated[
    list[Annotated[str, Field(max_length=1000), AfterValidator(_plain_glob)]],
    Field(max_length=MAX_ITEMS, description="Use only documents whose source matches one of these globs."),
]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Ranked(Parameters):
    q: str
    """The question or query."""

    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"q"})


def with_options(kind: type[Options]) -> Any:
    fields: dict[str, Any] = {field.name: _field(field) for field in declared(kind) if field.option.web}
    return create_model(kind.__name__, __base__=Ranked, **fields)


def _field(field: Declared) -> tuple[Any, Any]:
    if field.name == "sources":
        return Sources, []
    if get_origin(field.type) is Sequence:
        return Annotated[list[str], _limits(field.option), Field(max_length=MAX_ITEMS)], []
    return Annotated[field.type, _limits(field.option)], field.default


class Ask(with_options(AskOptions)):  # type: ignore[misc]
    pass


class Search(with_options(SearchOptions)):  # type: ignore[misc]
    pass


class Sentences(with_options(SentenceOptions)):  # type: ignore[misc]
    q: str = ""
    """The query, which may be empty if there are entities."""


class OneDocno(Parameters):
    docno: Docno


class Show(OneDocno):
    section: str | None = None
    """Only the section with this heading."""
    page: int | None = None
    """Only this page."""
    start: int | None = Field(None, ge=0)
    """From this offset."""
    end: int | None = Field(None, ge=0)
    """Up to this offset."""


class Marks(OneDocno):
    q: str
    """The query."""
    literal: bool = False
    """Find the text exactly as typed."""


class Similar(OneDocno):
    k: HowMany = HITS


class SimilarText(Parameters):
    text: str
    """The text to compare."""
    k: HowMany = HITS
