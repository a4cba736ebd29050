"""The one family of errors. Each message is a single line that says what failed, on what, and what to do."""


class TrecqaError(Exception):
    """Bad input or state that the user can put right."""


class InputError(TrecqaError):
    """A file, question, query or setting cannot be used."""


class CollectionError(TrecqaError):
    """The collection is missing, damaged, too new or cannot be written."""


class BusyError(CollectionError):
    """Another process holds the collection."""


class ModelError(TrecqaError):
    """A model cannot be fetched or run."""


class UntaggedError(CollectionError):
    """The job needs the tags of every sentence."""
