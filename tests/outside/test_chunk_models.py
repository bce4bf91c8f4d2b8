"""Chunks as SentenceTransformer tokenizes them, and as pyarrow reads them."""

import json
import random
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import wordpiece
from huggingface_hub import snapshot_download

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def documents():
    """Markdown, source code, and words of a hundred languages."""
    paths = [*ROOT.glob("docs/*.md"), *ROOT.glob("lib/chunk/*.c"), ROOT / "LICENSE"]
    vocabulary = (ROOT / "vocab/bert-base-multilingual-cased.txt").read_text("utf-8")
    words = [word.removeprefix("##") for word in vocabulary.split("\n")]
    draw, gaps = random.Random(0), [" "] * 20 + ["", "", ". ", "。", "\n"]
    mixed = "".join(word + draw.choice(gaps) for word in draw.choices(words, k=20_000))
    return [mixed, *(path.read_text("utf-8") for path in paths)]


@pytest.mark.parametrize(
    ("name", "prefix", "size"),
    [
        ("sentence-transformers/all-MiniLM-L6-v2", "", 256),
        ("sentence-transformers/all-MiniLM-L12-v2", "", 128),
        ("sentence-transformers/all-mpnet-base-v2", "", 256),
        ("intfloat/e5-small-v2", "passage: ", 256),
    ],
)
def test_sentence_transformers_truncates_no_chunk(documents, name, prefix, size):
    from sentence_transformers import SentenceTransformer

    folder = snapshot_download(name, allow_patterns=["*.json", "vocab.txt", "model.safetensors"])
    model, tok = SentenceTransformer(folder, device="cpu"), wordpiece.Tokenizer(folder)
    for max_tokens in {None, model.max_seq_length}:
        chunks = [c for text in documents for c in tok.chunk(text, max_tokens, prefix=prefix)]
        texts = [prefix + chunk.text for chunk in chunks]
        read = model.preprocess(texts)["attention_mask"].sum(dim=1).tolist()
        whole = list(map(len, model.tokenizer(texts)["input_ids"]))
        assert read == whole == [chunk.token_count for chunk in chunks]
        assert max(read) == (max_tokens or size)
    with pytest.raises(ValueError, match="beyond the model"):
        tok.chunk("a", model.max_seq_length + 1)


@pytest.mark.parametrize("copies", [0, 20])
def test_parquet_holds_the_rows_of_json_lines(tmp_path, copies):
    # Twenty make more than one row group.
    rows = [{"url": f"/00{i}", "text": "Zürich is far. " * 60_000} for i in range(copies)]
    source = tmp_path / "pages.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in [*rows, {"url": "", "text": ""}]))
    for name in ("chunks.jsonl", "chunks.parquet"):
        wordpiece.chunk(source, text="text", keep="url", output=tmp_path / name, quiet=True)
    lines = (tmp_path / "chunks.jsonl").read_text("utf-8").splitlines()
    file = pq.ParquetFile(tmp_path / "chunks.parquet")
    assert file.read().to_pylist() == list(map(json.loads, lines))
    assert file.schema_arrow.names[-2:] == ["text", "url"]
    assert file.num_row_groups == (2 if copies else 0)
