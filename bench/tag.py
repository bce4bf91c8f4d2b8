"""`wordpiece tag` against the loop of run_ner.py with TensorFlow's writer; then memory."""

from __future__ import annotations

import argparse
import gzip
import itertools
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import harness
import tf_records
import transformers

LENGTH = 128
TIMED_BYTES = 5_000_000  # Of text. The peer would take many minutes for the whole corpus.
MEMORY_BYTES = 2_000_000_000
SENTENCE_WORDS = 20
TAGS = sorted(["O", *(f"{at}-{kind}" for at in "BI" for kind in ("LOC", "MISC", "ORG", "PER"))])


def write_conll(path: Path, lines: Iterable[str]) -> Path:
    """Real words with random tags, of which five in six are O, as in CoNLL-2003."""
    rng = random.Random(0)
    choices = TAGS + ["O"] * 39
    words = (word for line in lines for word in re.findall(r"\w+|[^\w\s]", line))
    with path.open("w", encoding="utf-8") as file:
        while sentence := list(itertools.islice(words, rng.randint(1, 2 * SENTENCE_WORDS))):
            file.write("".join(f"{word}\t{rng.choice(choices)}\n" for word in sentence) + "\n")
    return path


def command(conll: Path, folder: Path, *flags: str) -> list[str | Path]:
    paths = [f"--train_file={conll}", f"--output_dir={folder}"]
    recipe = ["--model=bert-base-uncased", "--recipe=run_ner", "--names=huggingface"]
    return [harness.wordpiece_command(), "tag", *paths, *recipe, *flags]


def new_peer() -> Any:
    return transformers.BertTokenizerFast(str(harness.ROOT / "vocab/bert-base-uncased.txt"))


def read_sentences(conll: Path) -> Iterator[list[list[str]]]:
    with conll.open(encoding="utf-8") as file:
        for is_blank, lines in itertools.groupby(file, str.isspace):
            if not is_blank:
                yield [line.rstrip("\n").split("\t") for line in lines]


def peer_records(tokenizer: Any, conll: Path) -> Iterator[dict[str, Any]]:
    """In batches as large as those of datasets.map. It is spared the pass that finds the tags."""
    numbers = {tag: number for number, tag in enumerate(TAGS)}
    sentences = read_sentences(conll)
    while batch := list(itertools.islice(sentences, 1000)):
        encoded = tokenizer(
            [[word for word, _ in sentence] for sentence in batch],
            is_split_into_words=True,
            padding="max_length",
            truncation=True,
            max_length=LENGTH,
        )
        for row, sentence in enumerate(batch):
            labels = [
                -100 if word is None or word == before else numbers[sentence[word][1]]
                for before, word in itertools.pairwise([None, *encoded.word_ids(row)])
            ]
            yield {**{name: rows[row] for name, rows in encoded.items()}, "labels": labels}


def compare_with_peer(conll: Path, folder: Path, passes: int) -> None:
    ours, theirs = folder / "train.tf_record", folder / "peer.tf_record"
    peer = harness.Contender(
        "run_ner.py's loop and TensorFlow",
        lambda tokenizer: tf_records.write(theirs, peer_records(tokenizer, conll)),
        set_up=new_peer,
        most_passes=3,
    )
    tf_records.race_peer(command(conll, folder), (ours, theirs), peer, passes, conll.stat().st_size)


def measure_memory(conll: Path, folder: Path, largest: int) -> None:
    """One gzip file holds many copies of the words, so that little room is needed."""
    size = conll.stat().st_size
    member = gzip.compress(conll.read_bytes())
    large = folder / "large.conll.gz"
    results = []
    for copies in (1, max(largest // size, 2)):
        with large.open("wb") as file:
            file.writelines([member] * copies)
        peak = harness.peak_memory(command(large, folder, "--padding=false", "--compression=gzip"))
        results.append([f"{copies * size / 1e6:.0f} MB", f"{peak / 1e6:.1f} MB"])
    print("\n" + harness.table(["input", "peak memory"], results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=7)
    parser.add_argument("--no-peer", action="store_true", help="leave out the peer")
    parser.add_argument("--memory-bytes", type=int, default=MEMORY_BYTES)
    harness.add_corpus_argument(parser)
    arguments = parser.parse_args()
    print(f"{harness.machine()}, transformers {transformers.__version__}")
    with harness.scratch_folder() as name:
        folder = Path(name)
        corpus = next(harness.corpora(arguments, ["english"]))
        conll = write_conll(folder / "words.conll", corpus.part(TIMED_BYTES).lines)
        if not arguments.no_peer:
            compare_with_peer(conll, folder, arguments.passes)
        measure_memory(conll, folder, arguments.memory_bytes)


if __name__ == "__main__":
    main()
