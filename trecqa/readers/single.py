"""A file that is given as one text: a query, or an example."""

from pathlib import Path

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.readers.formats import read


def read_one(path: Path) -> Document:
    """Several records in the file are taken together."""
    try:
        documents = list(read(path, named=True))
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not documents:
        raise InputError(f"{path} has no text")
    if len(documents) == 1:
        return documents[0]
    return Document("\n\n".join(f"{document.title}\n\n{document.text}" for document in documents))
