"""Tiny made checkpoints score as a plain NumPy transformer does, written after transformers' own models."""

import json
import math
import shutil
import struct
from functools import partial

import ctranslate2
import huggingface_hub.constants
import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, implementations, models, pre_tokenizers, processors

from trecqa import ModelError
from trecqa.models import checkpoint
from trecqa.models.encoder import fetch
from trecqa.models.ranker import Ranker

WORDS = ["[CLS]", "[PAD]", "[SEP]", "otters", "eat", "fish", "dams", "hold", "water"]
QUERY, PASSAGES = "otters eat", ["otters eat fish", "dams hold water", "water", "fish hold fish dams"]
SIZE, HEADS, LAYER = 32, 2, "encoder.layer.0"


def gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


# By family: the layers of its classifier, and what lies between them.
CLASSIFIERS = {
    "bert": ("pooler.dense", np.tanh, "classifier"),
    "roberta": ("classifier.dense", np.tanh, "classifier.out_proj"),
    "xlm-roberta": ("classifier.dense", np.tanh, "classifier.out_proj"),
    "electra": ("classifier.dense", gelu, "classifier.out_proj"),
}


class Checkpoint:
    def __init__(self, family, folder):
        self.family, self.roberta = family, "roberta" in family
        random, (hidden, _, out) = np.random.default_rng(0), CLASSIFIERS[family]
        rows = {"word": len(WORDS), "position": 258, "token_type": 1 if self.roberta else 2}
        self.weights = {
            f"embeddings.{n}_embeddings.weight": random.normal(size=(r, SIZE)) for n, r in rows.items()
        }
        inner = [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
        ]
        for name in [*(f"{LAYER}.{n}" for n in [*inner, "intermediate.dense", "output.dense"]), hidden, out]:
            outputs = 1 if name == out else SIZE
            self.weights[f"{name}.weight"] = random.normal(0, SIZE**-0.5, (outputs, SIZE))
            self.weights[f"{name}.bias"] = random.normal(0, 0.1, outputs)
        for name in ["embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"]:
            self.weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, SIZE)
            self.weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, SIZE)
        self.tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(WORDS)}, "[PAD]"))
        self.tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        second = 0 if self.roberta else 1
        self.tokenizer.post_processor = processors.TemplateProcessing(
            "[CLS] $A [SEP]", f"[CLS] $A [SEP] $B:{second} [SEP]:{second}", [("[CLS]", 0), ("[SEP]", 2)]
        )
        self.save(folder)

    def save(self, folder):
        folder.mkdir(exist_ok=True)
        body = self.family.removeprefix("xlm-")
        named = {n if n.startswith("classifier") else f"{body}.{n}": w for n, w in self.weights.items()}
        save_file(
            {name: array.astype(np.float32) for name, array in named.items()}, folder / "model.safetensors"
        )
        self.tokenizer.save(str(folder / "tokenizer.json"))
        shape = {"num_hidden_layers": 1, "num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
        config = {"model_type": self.family, "hidden_act": "gelu", "pad_token_id": 1, **shape}
        (folder / "config.json").write_text(json.dumps(config))

    def linear(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def score(self, passage):
        tokens = self.tokenizer.encode(QUERY, passage)
        positions = np.arange(len(tokens)) + 2 * self.roberta
        rows = {"word": tokens.ids, "position": positions, "token_type": tokens.type_ids}
        x = self.norm(
            "embeddings", sum(self.weights[f"embeddings.{n}_embeddings.weight"][r] for n, r in rows.items())
        )
        q, k, v = (
            self.linear(f"{LAYER}.attention.self.{part}", x).reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(SIZE / HEADS))
        mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = self.norm(f"{LAYER}.attention.output", x + self.linear(f"{LAYER}.attention.output.dense", mixed))
        wide = gelu(self.linear(f"{LAYER}.intermediate.dense", x))
        x = self.norm(f"{LAYER}.output", x + self.linear(f"{LAYER}.output.dense", wide))
        hidden, activate, out = CLASSIFIERS[self.family]
        return self.linear(out, activate(self.linear(hidden, x[0])))[0]


@pytest.fixture(autouse=True)
def scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRECQA_CACHE", str(tmp_path / "cache"))
    # Some processors' int8 arithmetic saturates on so small a model.
    monkeypatch.setattr(ctranslate2, "Encoder", partial(ctranslate2.Encoder, compute_type="float32"))


@pytest.mark.parametrize("family", CLASSIFIERS)
def test_each_family_scores_as_its_definition(family, tmp_path):
    folder = tmp_path / family
    scores = list(map(Checkpoint(family, folder).score, PASSAGES))
    expected = pytest.approx(scores, abs=0.03)  # the weights are rounded to int8
    assert Ranker(str(folder), "cpu").scores(QUERY, PASSAGES) == expected

    # The same from a copy as release 0.1 converted it.
    head = fetch(str(folder)) / "head.npz"
    with np.load(head) as arrays:
        layers = {name: array for name, array in arrays.items() if name != "family"}
    np.savez(head, **layers)
    assert Ranker(str(folder), "cpu").scores(QUERY, PASSAGES) == expected


def test_an_old_checkpoint_in_bfloat16_with_few_positions_and_a_list_of_words(tmp_path):
    made, header, data = Checkpoint("bert", tmp_path), {}, b""
    made.weights["embeddings.position_embeddings.weight"].resize((8, SIZE), refcheck=False)
    for name, array in made.weights.items():
        halves = (array.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        old = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
        header[old] = {"dtype": "BF16", "shape": array.shape, "data_offsets": [len(data), len(data + halves)]}
        data += halves
    header = json.dumps(header).encode()
    (tmp_path / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data)
    (tmp_path / "tokenizer.json").unlink()
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS).replace("[PAD]", "[UNK]"))
    scores = Ranker(str(tmp_path), "cpu").scores("Otters EAT", ["dams hold water", "fish hold fish " * 9])
    assert scores == pytest.approx([made.score("dams hold water"), made.score("fish hold fish")], abs=0.05)


def test_a_vocabulary_and_merges_stand_for_a_tokenizer(tmp_path):
    Checkpoint("roberta", tmp_path)
    (tmp_path / "tokenizer.json").unlink()
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator(PASSAGES * 2, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    trained.save_model(str(tmp_path))
    tokens = checkpoint.Checkpoint("mine", tmp_path).tokenizer.encode("otters", "dams hold")
    assert tokens.tokens == ["<s>", "otters", "</s>", "</s>", "dams", "Ġhold", "</s>"]
    assert tokens.offsets[5] == (5, 9)  # without its space


@pytest.mark.parametrize(
    ("changes", "absent", "reason"),
    [
        ({"model_type": "deberta-v2"}, "", "its model_type is deberta-v2"),
        ({"hidden_act": "swish"}, "", "its activation is swish"),
        ({"position_embedding_type": "relative_key"}, "", "relative positions"),
        ({"model_type": "electra", "embedding_size": 16}, "", "projects its embeddings"),
        ({"architectures": ["BertForMaskedLM"]}, "", "it is a BertForMaskedLM, trained for another job"),
        ({}, "tokenizer.json", "no tokenizer.json, no vocab.json with merges.txt, and no vocab.txt"),
    ],
)
def test_a_model_that_cannot_run_is_refused_before_its_weights_come(
    tmp_path, monkeypatch, changes, absent, reason
):
    Checkpoint("bert", hub := tmp_path / "hub")
    (hub / "config.json").write_text(json.dumps(json.loads((hub / "config.json").read_text()) | changes))
    (fetched := tmp_path / "fetched").mkdir()

    def download(name, revision, allow_patterns):
        assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
        for file in hub.iterdir():
            if file.name in allow_patterns and file.name != absent:
                shutil.copy(file, fetched)
        return fetched

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(ModelError, match=f"cannot use the model their/model: .*{reason}"):
        Ranker("their/model", "cpu")
    assert not (fetched / "model.safetensors").exists()
