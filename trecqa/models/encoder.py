"""A transformer encoder on CTranslate2: what the ranker, the reader and the embedder share."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer

from trecqa.errors import ModelError
from trecqa.models.cache import cached
from trecqa.models.names import REVISIONS
from trecqa.parallel import cores

# How transformers names a model's task.
RANKING, READING = "ForSequenceClassification", "ForQuestionAnswering"
_SAVED = (".safetensors", ".json", ".txt")  # a change in any such file of a folder makes it another model
_BATCH_TOKENS = {"cpu": 400, "cuda": 16_000}  # on a CPU, small batches of like length waste least on padding


class Encoder:
    def __init__(self, name: str, device: str, max_tokens: int, task: str | None = None) -> None:
        import ctranslate2

        folder = fetch(name, task)
        _prefer_avx512()
        # One batch a core is faster than all cores on each batch.
        workers = cores() if device == "cpu" else 1
        self.name, self._threads = name, ThreadPoolExecutor(workers)
        # The weights and the tokenizer take about as long to load, and only the tokenizer holds the interpreter.
        loading = self._threads.submit(
            ctranslate2.Encoder, str(folder), device, inter_threads=workers, intra_threads=1
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.head: dict[str, np.ndarray] = dict(np.load(folder / "head.npz"))
        self.tokenizer.enable_truncation(min(max_tokens, int(self.head.get("positions", max_tokens))))
        try:
            self._model = loading.result()
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"cannot run {name} on the device {device!r}: {error}") from error

    def encode_pairs(self, query: str, passages: Sequence[str], offsets: bool = False) -> list[Encoding]:
        encode = self.tokenizer.encode_batch if offsets else self.tokenizer.encode_batch_fast
        return encode([(query, passage) for passage in passages])

    def states(self, encodings: Sequence[Encoding]) -> list[np.ndarray]:
        """For each input, its last hidden states: tokens by dimensions."""
        batches = list(self._batches([len(encoding) for encoding in encodings]))
        outputs = self._threads.map(self._forward, ([encodings[i] for i in batch] for batch in batches))
        states = {
            i: padded[: len(encodings[i])]
            for batch, output in zip(batches, outputs, strict=True)
            for i, padded in zip(batch, output, strict=True)
        }
        return [states[i] for i in range(len(encodings))]

    def linear(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        if f"{layer}.weight" not in self.head:
            raise ModelError(f"{self.name} has no {layer} layer: it was trained for another job")
        # einsum stays out of BLAS, whose idle threads would spin on the cores that the encoder needs.
        return np.einsum("...i,oi->...o", inputs, self.head[f"{layer}.weight"]) + self.head[f"{layer}.bias"]

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
        start = 0
        while start < len(order):
            size = max(1, _BATCH_TOKENS.get(self._model.device, 400) // lengths[order[start]])
            yield order[start : start + size]
            start += size

    def _forward(self, batch: list[Encoding]) -> np.ndarray:
        output = self._model.forward_batch([e.ids for e in batch], token_type_ids=[e.type_ids for e in batch])
        states = output.last_hidden_state
        if states.device != "cpu":
            from ctranslate2 import DataType, Device

            states = states.to(DataType.float32).to_device(Device.cpu)
        return np.array(states)


@cache
def _prefer_avx512() -> None:
    """CTranslate2 stops at AVX2 unless told. Since Ice Lake and Zen 4, AVX-512 is faster and lowers no clock."""
    if "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get("found", ()):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


def fetch(name: str, task: str | None = None) -> Path:
    """The converted copy of a model that is named by its folder or its name on the Hugging Face hub."""
    local = Path(os.path.expanduser(name))
    if local.is_dir():
        files = [
            file for file in sorted(local.resolve().iterdir()) if file.suffix in _SAVED and file.is_file()
        ]
        stamps = [(str(file), file.stat().st_mtime_ns) for file in files]
        version = hashlib.sha256(repr(stamps).encode()).hexdigest()
    elif name.startswith((".", "~")) or local.is_absolute():
        raise ModelError(f"there is no folder {name}")
    else:
        version = REVISIONS.get(name, "main")

    def make(folder: Path) -> None:
        from trecqa.models.checkpoint import Checkpoint
        from trecqa.models.convert import convert

        convert(
            Checkpoint(name, local) if local.is_dir() else Checkpoint.download(name, version, task), folder
        )

    folder = cached(f"{local.parent.name}--{local.name}-{version[:12]}-int8", make)
    with np.load(folder / "head.npz") as head:
        # Release 0.1 kept no family, and without it RoBERTa's classifier cannot be told from ELECTRA's.
        unclear = "classifier.dense.weight" in head and "family" not in head
    return cached(f"{folder.name}-2", make) if unclear else folder
