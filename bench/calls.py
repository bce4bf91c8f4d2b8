"""The calls that Python programs make, from one query to a corpus, against the quickest peer's."""

from __future__ import annotations

import argparse
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import huggingface_hub
import numpy as np
import peer_tokenizers
import wordpiece
from harness import Contender, Corpus
from peers import model_for

QUERY_LENGTH = 60
BATCH_SIZE = 1000  # That of datasets.map.
MAX_LENGTH = 128

Call = Callable[[Any, Any], Any]


def load_nanotoken(path: Path) -> Any:
    """The Rust object behind its Python class."""
    return importlib.import_module("nanotoken").Tokenizer(str(path)).backend


def load_model2vec(path: Path) -> Any:
    return importlib.import_module("model2vec_rs").Tokenizer.from_file(path)


PEERS = {"nanotoken": load_nanotoken, "model2vec-rs": load_model2vec}


@dataclass(frozen=True)
class Event:
    """Each side is called once for each input."""

    name: str
    inputs: Sequence[Any]
    ours: Call
    theirs: Call
    cores: int = 1
    peer: str = "nanotoken"


def batches(lines: list[str], size: int) -> list[list[str]]:
    return [lines[at : at + size] for at in range(0, len(lines), size)]


def small_events(corpus: Corpus, path: Path, count: int) -> list[Event]:
    long_enough = (line[:QUERY_LENGTH] for line in corpus.lines if len(line) >= QUERY_LENGTH)
    queries = list(dict.fromkeys(long_enough))[:count]
    query = Event(
        f"encode of {QUERY_LENGTH} characters",
        queries,
        lambda tok, text: tok.encode(text),
        lambda peer, text: peer.encode(text),
    )
    tokenizer = wordpiece.Tokenizer(path)
    flat = Event(
        "encode_flat of one such text",
        # model2vec-rs drops [UNK].
        [text for text in queries if tokenizer.unk_token_id not in tokenizer.encode(text)],
        lambda tok, text: tok.encode_flat([text]),
        lambda peer, text: peer.tokenize(text),
        peer="model2vec-rs",
    )
    return [query, flat] + [
        Event(
            f"padded NumPy batch of {size}",
            batches(queries, size),
            lambda tok, texts: tok(texts, padding=True, return_tensors="np"),
            lambda peer, texts: peer.encode_batch_padded(texts, padding="longest", parallel=False),
        )
        for size in (1, 32)
    ]


def list_events(corpus: Corpus) -> list[Event]:
    inputs = batches(corpus.lines, BATCH_SIZE)
    limits = {"truncation": True, "max_length": MAX_LENGTH}
    return [
        Event(
            f"lists, {BATCH_SIZE} lines a call",
            inputs,
            lambda tok, texts: tok(texts),
            lambda peer, texts: peer.encode_batch_padded(texts, as_lists=True, parallel=False),
        ),
        Event(
            f"the same, padded to {MAX_LENGTH}",
            inputs,
            lambda tok, texts: tok(texts, padding="max_length", **limits),
            lambda peer, texts: peer.encode_batch_padded(
                texts, padding="max_length", as_lists=True, parallel=False, **limits
            ),
        ),
    ]


def flat_event(corpus: Corpus, cores: int) -> Event:
    return Event(
        f"flat ids of the corpus, {cores} core{'s' * (cores > 1)}",
        [corpus.lines],
        lambda tok, texts: tok.encode_flat(texts, cores),
        lambda peer, texts: peer.encode_batch(texts, add_special_tokens=False, parallel=cores > 1),
        cores,
    )


def are_equal(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(are_equal(ours[k], theirs[k]) for k in theirs)
    if isinstance(theirs, tuple):
        return all(map(np.array_equal, ours, theirs))
    return bool(ours == theirs) if isinstance(theirs, list) else np.array_equal(ours, theirs)


def call_each(call: Call, inputs: Sequence[Any]) -> Callable[[Any], Any]:
    """As in a program's loop, a result lives until the next one replaces it."""

    def work(tokenizer: Any) -> Any:
        result = None
        for each in inputs:
            result = call(tokenizer, each)
        return result

    return work


def race_event(event: Event, path: Path, passes: int) -> list[str]:
    def new_ours() -> Any:
        return wordpiece.Tokenizer(path, threads=event.cores)

    def new_peer() -> Any:
        return PEERS[event.peer](path)

    tok, peer = new_ours(), new_peer()
    for each in event.inputs:
        if not are_equal(event.ours(tok, each), event.theirs(peer, each)):
            raise SystemExit(f"{event.name}: wordpiece and {event.peer} give different results")
    contenders = [
        Contender("wordpiece", call_each(event.ours, event.inputs), new_ours),
        Contender(event.peer, call_each(event.theirs, event.inputs), new_peer),
    ]
    with harness.pinned(event.cores):
        ours, theirs = harness.race(contenders, passes)
    times = [harness.format_seconds(each.median / len(event.inputs)) for each in (ours, theirs)]
    return [event.name, event.peer, *times, f"{harness.paired_ratio(theirs, ours):.2f}"]


def race_arrow(corpus: Corpus, path: Path, passes: int) -> str:
    as_bytes = [line.encode() for line in corpus.lines]
    forms = {
        "an Arrow column": importlib.import_module("pyarrow").array(corpus.lines),
        "a list of bytes": as_bytes,
        "a list of strs": corpus.lines,
    }
    tok = wordpiece.Tokenizer(path)
    expected = tok.encode_flat(as_bytes)
    if not all(are_equal(tok.encode_flat(texts), expected) for texts in forms.values()):
        raise SystemExit("the forms of one corpus give different ids")
    contenders = [
        Contender(
            f"encode_flat of {name}",
            call_each(wordpiece.Tokenizer.encode_flat, [texts]),
            lambda: wordpiece.Tokenizer(path, threads=1),
        )
        for name, texts in forms.items()
    ]
    with harness.pinned(1):
        return harness.timing_table(harness.race(contenders, passes), corpus.size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--passes", type=int, default=9)
    parser.add_argument("--queries", type=int, default=100_000, help="the most in a pass")
    parser.add_argument(
        "--list-bytes", type=int, default=5_000_000, help="of text to make lists of"
    )
    arguments = parser.parse_args()
    versions = (f"{name} {peer_tokenizers.install(name)}" for name in (*PEERS, "pyarrow"))
    print(f"{harness.machine()}; {', '.join(versions)}")

    for corpus in harness.corpora(arguments):
        model = model_for(corpus)
        path = Path(huggingface_hub.hf_hub_download(model, "tokenizer.json"))
        events = [
            *small_events(corpus, path, arguments.queries),
            *list_events(corpus.part(arguments.list_bytes)),
            *(flat_event(corpus, cores) for cores in (1, 2)),
        ]
        print(f"\n{corpus.name}, with {model}\n")
        rows = [race_event(event, path, arguments.passes) for event in events]
        print(harness.table(["one call", "peer", "ours", "its", "times as fast"], rows))
        print(f"\n{race_arrow(corpus, path, arguments.passes)}")


if __name__ == "__main__":
    main()
