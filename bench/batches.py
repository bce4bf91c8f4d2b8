"""MiniLM on ONNX Runtime, with `tok.batches` and with batches in the order of arrival."""

from __future__ import annotations

import argparse
import random
from collections.abc import Callable, Iterable
from typing import Any

import harness
import numpy as np
import onnxruntime
import wordpiece
from harness import Contender, Corpus
from huggingface_hub import hf_hub_download

MAX_LENGTH = 256
BATCH_SIZE = 32  # The default of sentence-transformers and of Chroma.
MOST_WORDS = 180

Batches = Iterable[tuple[Any, Any]]
Ways = dict[str, Callable[[list[str]], Batches]]


def paragraphs_of(corpus: Corpus, count: int) -> list[str]:
    """Runs of the corpus's words, each of a random length from 10 to MOST_WORDS."""
    draw = random.Random(0)
    words = (word for line in corpus.lines for word in line.split())
    lengths = (draw.randint(10, MOST_WORDS) for _ in range(count))
    return [" ".join(next(words) for _ in range(length)) for length in lengths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--paragraphs", type=int, default=512)
    parser.add_argument("--passes", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{harness.machine()}, ONNX Runtime {onnxruntime.__version__}")
    tok = wordpiece.Tokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    session = onnxruntime.InferenceSession(model)

    def by_length(texts: list[str]) -> Batches:
        return tok.batches(texts, truncation=True, max_length=MAX_LENGTH)

    def as_they_come(texts: list[str]) -> Batches:
        for start in range(0, len(texts), BATCH_SIZE):
            rows = slice(start, start + BATCH_SIZE)
            inputs = tok(
                texts[rows],
                padding=True,
                truncation=True,
                max_length=MAX_LENGTH,
                return_tensors="np",
            )
            yield rows, dict(inputs)

    ways: Ways = {"tok.batches": by_length, f"{BATCH_SIZE} at a time, in order": as_they_come}
    for corpus in harness.corpora(arguments, ["english"]):
        print(f"\n## {corpus.name}, {arguments.paragraphs} paragraphs")
        race(session, ways, paragraphs_of(corpus, arguments.paragraphs), arguments.passes)


def race(session: Any, ways: Ways, texts: list[str], passes: int) -> None:
    vectors = {name: np.empty((len(texts), 384), np.float32) for name in ways}

    def contender(name: str) -> Contender:
        def embed(_: object) -> None:
            for rows, inputs in ways[name](texts):
                states, mask = session.run(None, inputs)[0], inputs["attention_mask"][..., None]
                vectors[name][rows] = (states * mask).sum(axis=1) / mask.sum(axis=1)

        return Contender(name, embed)

    print(f"\n{harness.timing_table(harness.race([*map(contender, ways)], passes))}")
    ours, theirs = vectors.values()
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    cells = (
        [name, sum(inputs["input_ids"].size for _, inputs in way(texts))]
        for name, way in ways.items()
    )
    print(f"\n{harness.table(['', 'cells'], cells)}")


if __name__ == "__main__":
    main()
