"""Loading the models ahead, for a process that stays."""

from trecqa.models import embedder, ranker, reader, tagger
from trecqa.models.names import Models


def warm(models: Models) -> None:
    """Load the models, which then stay loaded, in the order in which a visitor is likely to need them."""
    ranker.load(models.scout, models.device)
    ranker.load(models.ranker, models.device)
    reader.load(models.reader, models.device)
    ranker.load(models.verifier, models.device)
    tagger.tag(models.pipeline, [])
    embedder.load(models.device)
