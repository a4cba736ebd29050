"""What can be set for the default method, in any mode."""

from dataclasses import dataclass, replace

from trecqa.errors import InputError
from trecqa.filtering.method import Representation, Settings
from trecqa.filtering.space import BACKGROUND_DOCUMENTS

TITLE_WEIGHT = 3  # a word of the title counts as so many of the text; chosen on Reuters-21578 and OHSUMED


@dataclass(frozen=True)
class DefaultSettings(Settings):
    reward: float = 2.0
    penalty: float = 1.0
    miss: float = 0.0
    give_up: float = 0.0  # the net loss at which a topic stops delivering; 0 for never
    length: int = 0  # how many documents the stream is expected to have; 0 for unknown
    beta: float = 0.0  # above 0, aim at F-beta in place of the utility
    curiosity: float = 1.0  # scales the value of a label
    embeddings: bool = True
    capacity: int = 256  # judged documents kept for each topic

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0, 1e9, "reward", "penalty", "miss", "give_up", "length", "curiosity")
        self.require(0, 100, "beta")
        self.require(20, 5000, "capacity")
        if not self.reward + self.miss:
            raise InputError("with reward and miss both 0, no delivery can pay; raise one of them")

    def representation(self) -> Representation:
        return replace(
            super().representation(),
            title_weight=TITLE_WEIGHT,
            embeddings=self.embeddings and "words" in self.kinds,
            unlabelled=BACKGROUND_DOCUMENTS,
        )
