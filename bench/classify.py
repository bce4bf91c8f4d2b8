"""`wordpiece classify` against `tokenizers` with TensorFlow's writer; then gzip, and memory."""

from __future__ import annotations

import argparse
import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import harness
import output_cost
import tf_records
import tokenizers

LENGTH = 128
TIMED_BYTES = 10_000_000  # Of text. The peer would take minutes for the whole corpus.
LABELS = ["negative", "neutral", "positive"]


def write_table(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        writer.writerows((i, text, LABELS[i % len(LABELS)]) for i, text in enumerate(texts))
    return path


def command(table: Path, folder: Path, *flags: str) -> list[str | Path]:
    paths = [f"--train_file={table}", f"--output_dir={folder}"]
    as_the_peer = [
        "--model=bert-base-uncased",
        "--dialect=huggingface",
        f"--max_seq_length={LENGTH}",
    ]
    return [harness.wordpiece_command(), "classify", *paths, *as_the_peer, *flags]


def new_peer() -> Any:
    tokenizer = tokenizers.BertWordPieceTokenizer(str(harness.ROOT / "vocab/bert-base-uncased.txt"))
    tokenizer.enable_truncation(LENGTH)
    tokenizer.enable_padding(length=LENGTH)
    return tokenizer._tokenizer  # The wrapper lacks the fastest call.


def peer_records(tokenizer: Any, table: Path) -> Iterator[dict[str, Any]]:
    with table.open(encoding="utf-8", newline="") as file:
        rows = itertools.islice(csv.reader(file), 1, None)
        while batch := list(itertools.islice(rows, 2000)):
            encodings = tokenizer.encode_batch_fast([row[1] for row in batch])
            for row, encoding in zip(batch, encodings, strict=True):
                yield {
                    "input_ids": encoding.ids,
                    "input_mask": encoding.attention_mask,
                    "segment_ids": encoding.type_ids,
                    "label_ids": LABELS.index(row[2]),
                    "is_real_example": 1,
                }


def compare_with_peer(table: Path, folder: Path, passes: int) -> None:
    ours, theirs = folder / "train.tf_record", folder / "peer.tf_record"
    peer = harness.Contender(
        "tokenizers and TensorFlow",
        lambda tokenizer: tf_records.write(theirs, peer_records(tokenizer, table)),
        set_up=new_peer,
        most_passes=3,
    )
    tf_records.race_peer(command(table, folder), (ours, theirs), peer, passes, table.stat().st_size)


def measure_memory(corpus: harness.Corpus, folder: Path) -> None:
    results = []
    for lines in (corpus.lines[: len(corpus.lines) // 10], corpus.lines):
        # Rows as long as reviews, or padding would make the records ten times as large as the text.
        reviews = (" ".join(lines[at : at + 20]) for at in range(0, len(lines), 20))
        table = write_table(folder / "reviews.csv", reviews)
        peak = harness.peak_memory(command(table, folder))
        results.append([f"{table.stat().st_size / 1e6:.0f} MB", f"{peak / 1e6:.1f} MB"])
    print("\n" + harness.table(["input", "peak memory"], results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=7)
    parser.add_argument("--no-peer", action="store_true", help="leave out the peer")
    harness.add_corpus_argument(parser)
    arguments = parser.parse_args()
    print(f"{harness.machine()}, tokenizers {tokenizers.__version__}")
    with harness.scratch_folder() as name:
        folder = Path(name)
        corpus = next(harness.corpora(arguments, ["english"]))
        table = write_table(folder / "table.csv", corpus.part(TIMED_BYTES).lines)
        if not arguments.no_peer:
            compare_with_peer(table, folder, arguments.passes)
        output_cost.compare(lambda out: command(table, out), folder, arguments.passes)
        output_cost.compare_on_busy_cores(lambda out: command(table, out), folder, arguments.passes)
        measure_memory(corpus, folder)


if __name__ == "__main__":
    main()
