"""On one core against `tokenizers`: the whole `encode` command, and single 60-byte queries."""

from __future__ import annotations

import argparse
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import harness
import tokenizers
from harness import Contender, Corpus

MODEL = "google-bert/bert-base-uncased"
QUERY_SIZE = 60


def new_peer() -> Any:
    return tokenizers.Tokenizer.from_pretrained(MODEL)


def whole_command(corpus: Corpus, scratch: Path, passes: int) -> None:
    """Ours reads the file and writes the ids as text. The peer starts and ends in memory."""
    output = scratch / "ids"
    command: harness.Command = [
        harness.wordpiece_command(),
        "encode",
        "--dialect=huggingface",
        "--threads=1",
        f"--output={output}",
        corpus.write(scratch / "corpus"),
    ]
    harness.run(command)
    expected = [" ".join(map(str, each.ids)) for each in new_peer().encode_batch_fast(corpus.lines)]
    if output.read_text().splitlines() != expected:
        raise SystemExit("the ids differ")
    contenders = [
        Contender("wordpiece encode", lambda _: harness.run(command), output.unlink),
        Contender(
            "encode_batch_fast", lambda tok: tok.encode_batch_fast(corpus.lines), new_peer, 3
        ),
    ]
    print(f"\n{harness.timing_table(harness.race(contenders, passes), corpus.size)}")


def time_our_queries(path: Path) -> tuple[list[int], list[list[int]]]:
    """The nanoseconds and the ids of each call of wp_encode, from query.c."""
    build = harness.wordpiece_command().parents[1]
    harness.run(["ninja", "-C", build, "bench/query"])
    with path.open() as queries:
        lines = subprocess.check_output([build / "bench/query"], stdin=queries).splitlines()
    rows = [[int(number) for number in line.split()] for line in lines]
    return [row[0] for row in rows], [row[1:] for row in rows]


def time_peer_queries(queries: list[str]) -> tuple[list[int], list[list[int]]]:
    encode = new_peer().encode
    times, ids = [], []
    for query in queries:
        start = time.perf_counter_ns()
        encoding = encode(query)
        times.append(time.perf_counter_ns() - start)
        ids.append(encoding.ids)
    return times, ids


def single_queries(corpus: Corpus, scratch: Path) -> None:
    """Each query is new, and the cache starts empty."""
    starts = (line.encode()[:QUERY_SIZE].decode(errors="ignore") for line in corpus.lines)
    queries = list(dict.fromkeys(query for query in starts if len(query.encode()) == QUERY_SIZE))
    path = Corpus("queries", queries).write(scratch / "queries")
    ours: list[int] = []
    theirs: list[int] = []
    for _ in range(3):
        our_times, our_ids = time_our_queries(path)
        their_times, their_ids = time_peer_queries(queries)
        if our_ids != their_ids:
            raise SystemExit("the ids differ")
        ours += our_times
        theirs += their_times
    rows = []
    for percentile in (50, 99):
        our, their = (
            statistics.quantiles(times, n=100)[percentile - 1] for times in (ours, theirs)
        )
        rows.append(
            [f"p{percentile}", f"{our / 1e3:.2f}", f"{their / 1e3:.2f}", f"{their / our:.1f}"]
        )
    header = [f"{len(queries):,} queries", "wp_encode, µs", "tokenizers encode, µs", "ratio"]
    print(f"\n{harness.table(header, rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--passes", type=int, default=7)
    arguments = parser.parse_args()

    print(f"{harness.machine()}, tokenizers {tokenizers.__version__}")
    for corpus in harness.corpora(arguments, ["english"]):
        print(f"\n## {corpus.name}: {corpus.size / 1e6:.1f} MB")
        with harness.scratch_folder() as scratch, harness.pinned(1):
            whole_command(corpus, Path(scratch), arguments.passes)
            single_queries(corpus, Path(scratch))


if __name__ == "__main__":
    main()
