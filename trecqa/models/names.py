"""Which models run, and where."""

import os
from dataclasses import dataclass, field
from typing import Any

from trecqa.arguments import PathLike, convert

PIPELINE = "en_core_web_sm"
SCOUT = "cross-encoder/ms-marco-TinyBERT-L2-v2"
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/tinyroberta-squad2"
VERIFIER = "cross-encoder/qnli-electra-base"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"

REVISIONS = {
    SCOUT: "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
    RANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    READER: "12b287c9df677e28b07f0a023850dba68c997dbf",
    VERIFIER: "c7dea87c98b2269a935686c31336e97e837cbbeb",
    EMBEDDER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def _environment(variable: str, default: str) -> Any:
    return field(default_factory=lambda: os.environ.get(variable) or default)


@dataclass(frozen=True)
class Models:
    """Each model is a name or a folder. The device is `cpu` or `cuda`."""

    pipeline: str = _environment("TRECQA_PIPELINE", PIPELINE)
    scout: str = _environment("TRECQA_SCOUT", SCOUT)
    ranker: str = _environment("TRECQA_RANKER", RANKER)
    reader: str = _environment("TRECQA_READER", READER)
    device: str = _environment("TRECQA_DEVICE", "cpu")
    verifier: str = _environment("TRECQA_VERIFIER", VERIFIER)

    def __post_init__(self) -> None:
        for role, name in vars(self).items():
            object.__setattr__(self, role, convert(role, name, PathLike))
