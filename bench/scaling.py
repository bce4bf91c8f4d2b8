"""How the tokenizer scales: with threads, on busy cores, with hostile text, and in memory."""

from __future__ import annotations

import argparse
import contextlib
from functools import partial
from pathlib import Path

import harness
import wordpiece
import worst_cases
from harness import Contender, Corpus

MEGABYTE = 1_000_000


def flat(name: str, lines: list[str] | list[bytes], threads: int) -> Contender:
    new_tokenizer = partial(wordpiece.Tokenizer, "bert-base-uncased", dialect="bert")
    return Contender(name, lambda tok: tok.encode_flat(lines, threads), new_tokenizer)


def two_threads(corpus: Corpus, passes: int) -> None:
    encoded = [line.encode() for line in corpus.lines]
    size = sum(map(len, encoded))
    contenders = [flat("2 threads", encoded, 2), flat("1 thread", encoded, 1)]
    for machine, load in (("quiet", contextlib.nullcontext()), ("busy", harness.busy_cores())):
        with harness.pinned(2), load:
            timings = harness.race(contenders, passes)
        print(f"\n{size // MEGABYTE} MB from {corpus.name}, on {machine} cores\n")
        print(harness.timing_table(timings, size))
        print(f"\npass by pass, {harness.paired_ratio(timings[1], timings[0]):.2f} times as fast")


def hostile_row(name: str, passes: int, scratch: Path) -> list[str]:
    """Each case is one text, so that anything quadratic in a text would show."""
    texts = [" ".join(worst_cases.worst_case(name, size * MEGABYTE).lines) for size in (4, 40)]
    with harness.pinned(1):
        small, large = harness.race([flat(name, [text.encode()], 1) for text in texts], passes)
    peaks = []
    for text in ("", texts[1]):
        path = Corpus(name, [text]).write(scratch / "text")
        peaks.append(
            harness.peak_memory([harness.wordpiece_command(), "encode", "--threads=1", path])
        )
    return [
        name,
        f"{40 / large.median:.0f}",
        f"{large.median / small.median:.1f}",
        *(f"{peak / MEGABYTE:.1f}" for peak in peaks),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--passes", type=int, default=7)
    arguments = parser.parse_args()

    print(harness.machine())
    for corpus in harness.corpora(arguments, ["english"]):
        two_threads(corpus, arguments.passes)
    with harness.scratch_folder() as scratch:
        rows = [hostile_row(name, arguments.passes, Path(scratch)) for name in worst_cases.LINES]
    header = ["", "MB/s", "time for 40 MB / 4 MB", "peak MB, empty input", "peak MB, 40 MB line"]
    print(f"\n{harness.table(header, rows)}")


if __name__ == "__main__":
    main()
