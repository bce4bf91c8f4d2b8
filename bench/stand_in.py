"""wordpiece.tokenizers against `tokenizers` 0.x, and wordpiece.hf against transformers."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import huggingface_hub
import numpy as np
import tokenizers
import transformers
import wordpiece.hf
import wordpiece.tokenizers
from harness import Contender, Corpus

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_SIZE = 256  # That of fastembed.
PARAGRAPH_LENGTH = 600
QUERY_LENGTH = 60
DIMENSIONS = 256  # Those of potion-base-8M.


@dataclass(frozen=True)
class Event:
    """`call` is made for each input, on a new object of ours and on one of theirs."""

    name: str
    inputs: Sequence[Any]
    call: Callable[[Any, Any], Any]
    new_ours: Callable[[], Any]
    new_theirs: Callable[[], Any]


def batches(texts: list[str], size: int) -> list[list[str]]:
    return [texts[at : at + size] for at in range(0, len(texts), size)]


def paragraphs_of(corpus: Corpus) -> list[str]:
    return re.findall(f".{{{PARAGRAPH_LENGTH}}}\\S*", " ".join(corpus.lines))


def write_static_model(folder: Path) -> None:
    """MiniLM's vocabulary without a template, as model2vec saves it, and a random table."""
    path = Path(huggingface_hub.hf_hub_download(MODEL, "tokenizer.json"))
    description = json.loads(path.read_bytes())
    description |= {"post_processor": None, "truncation": None, "padding": None}
    (folder / "tokenizer.json").write_text(json.dumps(description))
    shape = len(description["model"]["vocab"]), DIMENSIONS
    table = np.random.default_rng(0).standard_normal(shape, np.float32)
    save_file = importlib.import_module("safetensors.numpy").save_file
    save_file({"embeddings": table}, folder / "model.safetensors")


def stand_in_events(corpus: Corpus, folder: Path) -> list[Event]:
    def new_tokenizer(library: Any) -> Any:
        tokenizer = library.Tokenizer.from_pretrained(MODEL)
        tokenizer.no_padding()
        return tokenizer

    def new_static_model() -> Any:
        return importlib.import_module("fastembed").TextEmbedding(
            "minishlab/potion-base-8M", cache_dir=str(folder), specific_model_path=str(folder)
        )

    paragraphs = paragraphs_of(corpus)
    encoding_events = [
        Event(
            f"encode_batch and .ids, {BATCH_SIZE} {kind}",
            batches(texts, BATCH_SIZE),
            lambda tok, texts: [encoding.ids for encoding in tok.encode_batch(texts)],
            lambda: new_tokenizer(wordpiece.tokenizers),
            lambda: new_tokenizer(tokenizers),
        )
        for kind, texts in (("lines", corpus.lines), ("paragraphs", paragraphs))
    ]
    embedding = Event(
        f"embed of a static model in fastembed, {BATCH_SIZE} paragraphs",
        batches(paragraphs, BATCH_SIZE),
        lambda model, texts: list(model.embed(texts)),
        lambda: wordpiece.tokenizers.speed_up(new_static_model()),
        new_static_model,
    )
    return [*encoding_events, embedding]


def transformers_events(corpus: Corpus) -> list[Event]:
    def new_theirs() -> Any:
        return transformers.AutoTokenizer.from_pretrained(MODEL, local_files_only=True)

    def new_ours() -> Any:
        return wordpiece.hf.speed_up(new_theirs())

    words = " ".join(corpus.lines).split()[:20_000]
    queries = [line[:QUERY_LENGTH] for line in corpus.lines if len(line) >= QUERY_LENGTH]
    return [
        Event(
            "tokenize of a word", words, lambda tok, word: tok.tokenize(word), new_ours, new_theirs
        ),
        Event(
            f"a padded NumPy batch of 32 queries of {QUERY_LENGTH} characters",
            batches(queries, 32),
            lambda tok, texts: tok(texts, padding=True, truncation=True, return_tensors="np"),
            new_ours,
            new_theirs,
        ),
    ]


def race_event(event: Event, passes: int) -> list[str]:
    def work(subject: Any) -> None:
        for each in event.inputs:
            event.call(subject, each)

    subjects = event.new_ours(), event.new_theirs()
    for each in event.inputs:
        results = (event.call(subject, each) for subject in subjects)
        found, expected = (getattr(result, "data", result) for result in results)
        if not are_equal(found, expected):
            raise SystemExit(f"{event.name}: the results differ")
    contenders = [Contender("ours", work, event.new_ours), Contender("own", work, event.new_theirs)]
    ours, theirs = harness.race(contenders, passes)
    times = [harness.format_seconds(each.median / len(event.inputs)) for each in (ours, theirs)]
    return [event.name, *times, f"{harness.paired_ratio(theirs, ours):.1f}"]


def are_equal(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(are_equal(ours[k], theirs[k]) for k in theirs)
    return len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--bytes", type=int, default=3_000_000, help="of text in a pass")
    arguments = parser.parse_args()
    os.environ |= {"TOKENIZERS_PARALLELISM": "false", "ORT_DISABLE_TELEMETRY": "1"}
    transformers.AutoTokenizer.from_pretrained(MODEL)  # Fills the local cache.
    peers = f"tokenizers {tokenizers.__version__}, transformers {transformers.__version__}"
    print(f"{harness.machine()}; on one core; {peers}")

    with harness.scratch_folder() as folder, harness.pinned(1):
        write_static_model(Path(folder))
        for whole in harness.corpora(arguments, default=["english"]):
            corpus = whole.part(arguments.bytes)
            events = [*stand_in_events(corpus, Path(folder)), *transformers_events(corpus)]
            rows = [race_event(event, arguments.passes) for event in events]
            print(f"\n{corpus.name}, with the vocabulary of {MODEL}\n")
            print(harness.table(["one call", "wordpiece", "its own", "times as fast"], rows))


if __name__ == "__main__":
    main()
