"""Turn a BERT or RoBERTa checkpoint into an int8 CTranslate2 encoder, without PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import common_spec

from trecqa.models.checkpoint import ACTIVATIONS, Checkpoint

_HEADS = ("pooler.", "classifier.", "qa_outputs.")


def convert(checkpoint: Checkpoint, folder: Path) -> None:
    config, weights = checkpoint.config, checkpoint.weights()
    try:
        encoder = _encoder(config, weights)
    except KeyError as error:
        raise checkpoint.refusal(f"it lacks {error}") from error
    positions = len(encoder.position_encodings.encodings)
    spec = specs.TransformerEncoderModelSpec(encoder)
    # Inputs are token ids, so the vocabulary needs only its size.
    spec.register_vocabulary([""] * len(weights["embeddings.word_embeddings.weight"]))
    spec.config.unk_token = ""
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    heads: dict[str, Any] = {name: array for name, array in weights.items() if name.startswith(_HEADS)}
    np.savez(folder / "head.npz", family=checkpoint.family, positions=positions, **heads)
    checkpoint.tokenizer.no_padding()
    checkpoint.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def _encoder(config: dict[str, Any], weights: dict[str, np.ndarray]) -> specs.TransformerEncoderSpec:
    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation[ACTIVATIONS[config["hidden_act"]]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # RoBERTa has one token type; a second row lets every model take the types that its tokenizer gives.
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"][:2][[0, -1]]
    first_position = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][first_position:]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        linear(
            layer.self_attention.linear[0],
            *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")),
        )
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    return encoder
