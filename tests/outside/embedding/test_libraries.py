"""Libraries that embed and chunk text give the same results with our tokenizers as with their own.

They read only local files. `./dev outside` runs this with tests/requirements/embedding.txt.
"""

import random
import re
from pathlib import Path

import chonkie
import fastembed
import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy
import tokenizers
import transformers
import wordpiece.tokenizers
from chromadb.utils.embedding_functions.onnx_mini_lm_l6_v2 import ONNXMiniLM_L6_V2
from langchain_text_splitters import RecursiveCharacterTextSplitter
from random_calls import WORDS
from wordpiece import hf

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DRAW = random.Random(0)
TEXTS = [" ".join(DRAW.choices(WORDS, k=count)) for count in (1, 400, 0, 9, 40)]
DOCS = Path(__file__).resolve().parents[3] / "docs"
MANUAL = (DOCS / "python.md").read_text()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """MiniLM for ONNX Runtime, and a random table as a static model's."""
    folder = tmp_path_factory.mktemp("model") / "onnx"
    folder.mkdir()
    for name in ("config", "special_tokens_map", "tokenizer", "tokenizer_config"):
        (folder / f"{name}.json").symlink_to(
            huggingface_hub.hf_hub_download(MINILM, f"{name}.json")
        )
    (folder / "vocab.txt").symlink_to(huggingface_hub.hf_hub_download(MINILM, "vocab.txt"))
    onnx = huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    (folder / "model.onnx").symlink_to(onnx)
    table = np.random.default_rng(0).normal(size=(30522, 8)).astype(np.float32)
    safetensors.numpy.save_file({"embeddings": table}, folder / "model.safetensors")
    return folder


def fastembed_model(name, folder, **options):
    return fastembed.TextEmbedding(
        name,
        specific_model_path=str(folder),
        cache_dir=str(folder.parent),
        local_files_only=True,
        **options,
    )


@pytest.mark.parametrize("name", [MINILM, "minishlab/potion-base-8M"])
def test_fastembed_with_speed_up(name, folder):
    model = fastembed_model(name, folder)
    expected = list(model.embed(TEXTS)), model.token_count(TEXTS)
    assert wordpiece.tokenizers.speed_up(model) is model
    assert type(model.model.tokenizer) is wordpiece.tokenizers.Tokenizer
    np.testing.assert_equal((list(model.embed(TEXTS)), model.token_count(TEXTS)), expected)


def test_fastembed_loads_the_stand_in_as_its_own(folder, monkeypatch):
    loading = fastembed.common.preprocessor_utils
    theirs, their_specials = loading.load_tokenizer(folder)
    monkeypatch.setattr(loading, "Tokenizer", wordpiece.tokenizers.Tokenizer)
    ours, our_specials = loading.load_tokenizer(folder)
    assert type(ours) is wordpiece.tokenizers.Tokenizer
    assert (ours.to_str(), our_specials) == (theirs.to_str(), their_specials)


def test_a_model_that_has_not_loaded_its_tokenizer_is_refused(folder):
    with pytest.raises(TypeError, match="lazy_load"):
        wordpiece.tokenizers.speed_up(fastembed_model(MINILM, folder, lazy_load=True))


def test_chroma(folder, monkeypatch):
    monkeypatch.setattr(ONNXMiniLM_L6_V2, "DOWNLOAD_PATH", folder.parent)
    monkeypatch.setattr(ONNXMiniLM_L6_V2, "_download", lambda *_, **__: pytest.fail("a download"))
    theirs, ours = (ONNXMiniLM_L6_V2(["CPUExecutionProvider"]) for _ in range(2))
    expected = theirs(TEXTS[:3])
    ours.Tokenizer = wordpiece.tokenizers.Tokenizer
    for function in (ours, wordpiece.tokenizers.speed_up(theirs)):
        np.testing.assert_equal(function(TEXTS[:3]), expected)
        assert type(function.tokenizer) is wordpiece.tokenizers.Tokenizer


def without_limits(library, folder):
    tokenizer = library.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


@pytest.mark.parametrize("chunker", ["TokenChunker", "SentenceChunker", "RecursiveChunker"])
def test_chonkie(chunker, folder):
    def chunks(tokenizer):
        found = getattr(chonkie, chunker)(tokenizer, chunk_size=48).chunk(MANUAL)
        return [(chunk.text, chunk.start_index, chunk.token_count) for chunk in found]

    expected = chunks(without_limits(tokenizers, folder))
    assert len(expected) > 50
    assert chunks(without_limits(wordpiece.tokenizers, folder)) == expected
    theirs = transformers.AutoTokenizer.from_pretrained(folder)
    assert chunks(hf.AutoTokenizer.from_pretrained(folder)) == chunks(theirs)


def test_the_splitter_of_langchain(folder):
    def pieces(auto):
        splitter = RecursiveCharacterTextSplitter.from_huggingface_tokenizer(
            auto.from_pretrained(folder), chunk_size=48, chunk_overlap=8
        )
        return splitter.split_text(MANUAL)

    expected = pieces(transformers.AutoTokenizer)
    assert len(expected) > 50
    assert pieces(hf.AutoTokenizer) == expected


def test_the_manuals_examples_run(folder, monkeypatch):
    page = (DOCS / "stand-in.md").read_text()
    local_model = fastembed_model("minishlab/potion-base-8M", folder)
    monkeypatch.setattr(fastembed, "TextEmbedding", lambda name: local_model)
    names = {"paragraphs": TEXTS}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert len(names["vectors"]) == len(TEXTS)
