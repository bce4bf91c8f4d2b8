"""What Python costs: encode_flat against the C library, and the call against transformers."""

from __future__ import annotations

import argparse
import ctypes
import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import harness
import numpy as np
import tokenizers
import transformers
import wordpiece
from harness import Contender, Corpus

MODEL = "google-bert/bert-base-uncased"
BATCH_SIZE = 1000  # That of datasets.map.
PADDED: dict[str, Any] = {
    "padding": "max_length",
    "truncation": True,
    "max_length": 128,
    "return_tensors": "np",
}


class CLibrary:
    """wp_batch_tokenize of the shared library, on texts that are ready for it."""

    def __init__(self, lines: list[str]) -> None:
        build = harness.wordpiece_command().parents[1]
        self.library = ctypes.CDLL(f"{build}/lib/libwordpiece.so")
        encoded = [line.encode() for line in lines]
        self.bytes = np.frombuffer(b"".join(encoded), np.uint8)
        lengths = np.array([len(line) for line in encoded])
        self.texts = np.stack([self.bytes.ctypes.data + lengths.cumsum() - lengths, lengths], 1)
        self.tokenizer, self.batch = ctypes.c_void_p(), ctypes.c_void_p()

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments, None):
            raise SystemExit(f"{name} failed with status {status}")

    def set_up(self) -> None:
        self.library.wp_batch_free(self.batch)
        self.library.wp_tokenizer_free(self.tokenizer)
        self.batch.value = None
        self.call("wp_tokenizer_load", MODEL.encode(), None, ctypes.byref(self.tokenizer))

    def encode_flat(self, _: object = None) -> Any:
        ids, starts = np.empty(len(self.bytes), np.int32), np.empty(len(self.texts) + 1, np.int64)
        # A wp_flat_tokens: its size, capacity, ids and row starts, and no offsets.
        flat_tokens = np.array([48, len(ids), ids.ctypes.data, starts.ctypes.data, 0, 0])
        self.call("wp_batch_new", self.tokenizer, ctypes.c_size_t(1), ctypes.byref(self.batch))
        count = ctypes.c_size_t(len(self.texts))
        self.call("wp_batch_tokenize", self.batch, self.texts.ctypes, count, flat_tokens.ctypes)
        return ids[: starts[-1]]


def new_tokenizer() -> wordpiece.Tokenizer:
    return wordpiece.Tokenizer(MODEL, threads=1)


def new_peer() -> Any:
    return transformers.AutoTokenizer.from_pretrained(MODEL, local_files_only=True)


def race_flat(corpus: Corpus, passes: int) -> list[harness.Timing]:
    library = CLibrary(corpus.lines)
    library.set_up()
    if not np.array_equal(library.encode_flat(), new_tokenizer().encode_flat(corpus.lines)[0]):
        raise SystemExit("encode_flat and the C library give different ids")
    contenders = [
        Contender("C library", library.encode_flat, library.set_up),
        Contender("encode_flat", lambda tok: tok.encode_flat(corpus.lines), new_tokenizer),
    ]
    return harness.race(contenders, passes)


def race_calls(calls: list[Any], options: dict[str, Any], passes: int) -> list[harness.Timing]:
    def results(tok: Callable[..., Any]) -> Iterable[Any]:
        return map(partial(tok, **options), calls)

    for ours, theirs in zip(results(new_tokenizer()), results(new_peer()), strict=True):
        if not all(np.array_equal(ours[name], theirs[name]) for name in theirs):
            raise SystemExit("wordpiece and transformers give different results")

    def work(tok: Callable[..., Any]) -> int:
        return sum(1 for _ in results(tok))

    contenders = [
        Contender("wordpiece", work, new_tokenizer),
        Contender("transformers", work, new_peer, most_passes=3),
    ]
    return harness.race(contenders, passes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--passes", type=int, default=9)
    parser.add_argument("--lines", type=int, default=20000, help="the most to give transformers")
    arguments = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    transformers.AutoTokenizer.from_pretrained(MODEL)  # Fills the local cache.
    peer = f"transformers {transformers.__version__} on tokenizers {tokenizers.__version__}"
    print(f"{harness.machine()}; on one core; {peer}")

    for corpus in harness.corpora(arguments, default=["english"]):
        part = Corpus(corpus.name, corpus.lines[:: 1 + len(corpus.lines) // arguments.lines])
        batches = [part.lines[at : at + BATCH_SIZE] for at in range(0, len(part.lines), BATCH_SIZE)]
        with harness.pinned(1):
            print(f"\n{corpus.name}: {len(corpus.lines)} lines to flat ids\n")
            in_c, in_python = race_flat(corpus, 5 * arguments.passes)  # The difference is small.
            print(harness.timing_table([in_c, in_python], corpus.size))
            print(f"\npass by pass, {harness.paired_ratio(in_python, in_c):.2f} times the time")
            print(f"\n{len(part.lines)} lines, {BATCH_SIZE} a call, with {PADDED}\n")
            print(harness.timing_table(race_calls(batches, PADDED, arguments.passes), part.size))
            print(f"\n{len(part.lines)} lines, one a call, to lists\n")
            print(harness.timing_table(race_calls(part.lines, {}, arguments.passes), part.size))


if __name__ == "__main__":
    main()
