"""`wordpiece nq` against a plain-Python conversion on BERT's own tokenizer.

Without --file, it makes pages in the simplified layout from a corpus.
"""

from __future__ import annotations

import argparse
import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import harness
import nq_python
import tf_records

PAGE_TOKENS = 9000  # A simplified Wikipedia page is some tens of kilobytes.


def make_page(lines: Iterator[str], rng: random.Random) -> nq_python.Example | None:
    tokens: list[str] = []
    candidates = []
    while len(tokens) < PAGE_TOKENS:
        outer, inner = rng.choice([("P", None), ("P", None), ("Ul", "Li"), ("Table", "Tr")])
        start = len(tokens)
        tokens.append(f"<{outer}>")
        nested = []
        while len(tokens) - start < (150 if inner else 80):
            if (line := next(lines, None)) is None:
                return None
            words = re.findall(r"\w+|[^\w\s<]", line)
            at = len(tokens)
            tokens += [f"<{inner}>", *words, f"</{inner}>"] if inner else words
            nested.append({"start_token": at, "end_token": len(tokens), "top_level": False})
        tokens.append(f"</{outer}>")
        candidates.append({"start_token": start, "end_token": len(tokens), "top_level": True})
        candidates += nested if inner else []
    index = rng.randrange(10)
    start = candidates[index]["start_token"] + 2
    short = {"start_token": start, "end_token": min(start + 3, candidates[index]["end_token"])}
    annotation = {
        "long_answer": {**candidates[index], "candidate_index": index},
        "short_answers": [short] * rng.randrange(2),
        "yes_no_answer": "NONE",
    }
    return {
        "document_text": " ".join(tokens),
        "long_answer_candidates": candidates,
        "question_text": " ".join(rng.choices([t for t in tokens if t.isalpha()] or ["who"], k=9)),
        "annotations": [annotation] * rng.randrange(2),
        "example_id": rng.randint(-(2**62), 2**62),
    }


def write_pages(path: Path, corpus: harness.Corpus) -> Path:
    lines, rng = iter(corpus.lines), random.Random(1)
    with path.open("w") as file:
        while page := make_page(lines, rng):
            print(json.dumps(page), file=file)
    return path


def read_examples(path: Path) -> Iterator[nq_python.Example]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        yield from map(json.loads, file)


def compare(path: Path, settings: nq_python.Settings, folder: Path, passes: int) -> None:
    tokenizer = nq_python.load_tokenizer(folder)
    theirs = folder / "python.tf_record"

    def in_python(_: None) -> None:
        converted = (nq_python.convert(each, tokenizer, settings) for each in read_examples(path))
        tf_records.write(theirs, (record for records in converted for record in records))

    split, flag = ("train", "train_file") if settings.is_training else ("eval", "predict_file")
    ours: list[str | Path] = [
        harness.wordpiece_command(),
        "nq",
        f"--{flag}={path}",
        "--shuffle=false",
    ]
    ours += [f"--output_dir={folder}", *settings.flags()]
    outputs = folder / f"{split}.tf_record", theirs
    peer = harness.Contender("plain Python", in_python, most_passes=1)
    print(f"\n{split}:")
    tf_records.race_peer(ours, outputs, peer, passes, path.stat().st_size)
    print(f"peak memory: {harness.peak_memory(ours) / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="Natural Questions, in either layout")
    parser.add_argument("--passes", type=int, default=7)
    harness.add_corpus_argument(parser)
    arguments = parser.parse_args()
    print(harness.machine())
    with harness.scratch_folder() as name:
        folder = Path(name)
        path = arguments.file or write_pages(
            folder / "pages.jsonl", next(harness.corpora(arguments, ["english"])).part(12_000_000)
        )
        for is_training in (True, False):
            compare(
                path, nq_python.Settings(is_training, max_seq_length=512), folder, arguments.passes
            )


if __name__ == "__main__":
    main()
