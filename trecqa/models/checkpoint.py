"""A checkpoint as transformers saves it. Its small files say whether it can run, before its weights are fetched."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from tokenizers import Tokenizer, implementations, processors

from trecqa import progress
from trecqa.errors import ModelError

CONFIG, WEIGHTS = "config.json", "model.safetensors"
DESCRIPTION = [CONFIG, "tokenizer.json", "tokenizer_config.json", "vocab.json", "merges.txt", "vocab.txt"]
FAMILIES = ("bert", "roberta", "xlm-roberta", "electra")
ACTIVATIONS = {"gelu": "GELU", "gelu_new": "GELUTanh", "gelu_pytorch_tanh": "GELUTanh", "relu": "RELU"}

_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


class Checkpoint:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        if not (folder / CONFIG).is_file():
            raise self.refusal(f"it lacks {CONFIG}")
        # Old checkpoints leave these to transformers' defaults.
        defaults = {"hidden_act": "gelu", "layer_norm_eps": 1e-12, "pad_token_id": 1}
        self.config: dict[str, Any] = defaults | self._json(CONFIG)
        self.family = str(self.config.get("model_type", "not given"))
        self._check()
        self.tokenizer = self._tokenizer()

    @classmethod
    def download(cls, name: str, revision: str, task: str | None) -> "Checkpoint":
        """`task` is how transformers' name for the wanted kind of model ends."""
        checkpoint = cls(name, _download(name, revision, DESCRIPTION))
        kinds = checkpoint.config.get("architectures") or []
        if task and kinds and not any(kind.endswith(task) for kind in kinds):
            raise checkpoint.refusal(f"it is a {kinds[0]}, trained for another job; use a model {task}")
        checkpoint.folder = _download(name, revision, [WEIGHTS])
        return checkpoint

    def refusal(self, reason: str) -> ModelError:
        return ModelError(f"cannot use the model {self.name}: {reason}")

    def weights(self) -> dict[str, np.ndarray]:
        """As 32-bit floats, by today's names without the family's prefix."""
        if not (path := self.folder / WEIGHTS).is_file():
            raise self.refusal(
                f"it lacks {WEIGHTS}; save it as that one file, since pickles and shards are not read"
            )
        try:
            tensors = safetensors.deserialize(path.read_bytes())  # its NumPy loader knows no bfloat16
        except safetensors.SafetensorError as error:
            raise self.refusal(f"its {WEIGHTS} is damaged ({error})") from error
        weights = {}
        for name, tensor in tensors:
            if tensor["dtype"] == "BF16":  # the upper half of a 32-bit float
                array = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
            elif tensor["dtype"] in _FLOATS:
                array = np.frombuffer(tensor["data"], _FLOATS[tensor["dtype"]]).astype(np.float32, copy=False)
            else:
                continue
            layer, _, part = name.removeprefix(f"{self.family.removeprefix('xlm-')}.").rpartition(".")
            weights[f"{layer}.{_OLD_NAMES.get(part, part)}"] = array.reshape(tensor["shape"])
        return weights

    def _check(self) -> None:
        config = self.config
        if self.family not in FAMILIES:
            raise self.refusal(
                f"its model_type is {self.family}; use a BERT, RoBERTa, XLM-RoBERTa or ELECTRA model"
            )
        if config["hidden_act"] not in ACTIVATIONS:
            raise self.refusal(
                f"its activation is {config['hidden_act']}, and not {' or '.join(ACTIVATIONS)}"
            )
        if config.get("position_embedding_type", "absolute") != "absolute":
            raise self.refusal("it has relative positions; use one with absolute positions")
        if self.family == "electra" and config.get("embedding_size") != config.get("hidden_size"):
            raise self.refusal("it projects its embeddings, which CTranslate2 cannot do")
        if "quantization_config" in config:
            raise self.refusal("it is quantised; use the original, which is converted to int8 here")

    def _tokenizer(self) -> Tokenizer:
        whole, vocab, merges, pieces = (
            str(path) if (path := self.folder / name).is_file() else ""
            for name in ("tokenizer.json", "vocab.json", "merges.txt", "vocab.txt")
        )
        options = self._json("tokenizer_config.json")
        if not (whole or (vocab and merges) or pieces):
            raise self.refusal("it has no tokenizer.json, no vocab.json with merges.txt, and no vocab.txt")
        kind = options.get("tokenizer_class") or "Bert"
        if not whole and kind.removesuffix("Fast").removesuffix("Tokenizer").lower() not in FAMILIES:
            raise self.refusal(f"it needs a {kind}, and has no tokenizer.json")
        try:
            if whole:
                return Tokenizer.from_file(whole)
            made = _byte_pairs(vocab, merges, options) if vocab and merges else _word_pieces(pieces, options)
            return Tokenizer.from_str(made.to_str())
        except Exception as error:  # tokenizers raises no class of its own
            raise self.refusal(f"its tokenizer cannot be read ({error})") from error

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(path.read_bytes())) if (path := self.folder / name).is_file() else {}
        except (ValueError, TypeError) as error:
            raise self.refusal(f"its {name} is not a JSON object") from error


def _byte_pairs(vocab: str, merges: str, options: dict[str, Any]) -> Any:
    """As transformers makes RoBERTa's."""
    spaced = options.get("add_prefix_space", False)
    made: Any = implementations.ByteLevelBPETokenizer(vocab, merges, add_prefix_space=spaced)
    end, start = ((token, made.token_to_id(token)) for token in ("</s>", "<s>"))
    made.post_processor = processors.RobertaProcessing(end, start, trim_offsets=True, add_prefix_space=spaced)
    return made


def _word_pieces(vocab: str, options: dict[str, Any]) -> Any:
    """As transformers makes BERT's."""
    return implementations.BertWordPieceTokenizer(
        vocab,
        lowercase=options.get("do_lower_case", True),
        strip_accents=options.get("strip_accents"),
        handle_chinese_chars=options.get("tokenize_chinese_chars", True),
    )


def _download(name: str, revision: str, files: list[str]) -> Path:
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True  # its variable is read only once, on import
    try:
        with progress.task(f"Fetching {name}", None, "B"):
            return Path(snapshot_download(name, revision=revision, allow_patterns=files))
    except Exception as error:  # the hub client passes on the errors of whatever transport it uses
        raise ModelError(
            f"cannot fetch {name} at revision {revision} from huggingface.co ({type(error).__name__}); "
            f"run `trecqa models` when online, or name a folder with its {CONFIG}, {WEIGHTS} and tokenizer"
        ) from error
