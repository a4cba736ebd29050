"""What a record says about itself, under the same names in every format."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from trecqa.text.spacing import squeeze

_DOI = re.compile(r"(?<![\w.])10\.\d{1,9}+(?>(?:\.\d{1,9}){0,3})/\S+")


def as_fields(**values: str | Iterable[str]) -> dict[str, str]:
    """The fields that have a value. Several values are joined with `; `."""
    joined = {name: listed([each] if isinstance(each, str) else each) for name, each in values.items()}
    return {name: value for name, value in joined.items() if value}


def listed(values: Iterable[str]) -> str:
    parts = (part for value in values for part in value.split(";"))
    return "; ".join(dict.fromkeys(filter(None, map(squeeze, parts))))


def keyword_list(text: str) -> list[str]:
    """Commas part keywords only where no semicolon does."""
    return text.split(";" if ";" in text else ",")


def bare_doi(text: str) -> str:
    """Without the resolver before it, or whatever an export has run on after it."""
    found = _DOI.search(unquote(text) if "doi.org/" in text else text)
    return found[0].rstrip(".,;") if found else ""


def mesh_names(headings: Iterable[str]) -> list[str]:
    """MeSH headings without their qualifiers and the stars of major topics."""
    return [heading.partition("/")[0].strip("* \n") for heading in headings]
