"""The WordPiece tokenizers on PyPI, each through its fastest call."""

from __future__ import annotations

import importlib
import importlib.metadata
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import wordpiece

# gigatoken is not here: up to 0.10.0, it has no WordPiece.
USUAL = ["model2vec-rs", "nanotoken", "tokie", "tokenizers", "splintr-rs"]
# With the others too, a race on the 100 MB of English does not finish in 24 GiB.
PACKAGES = [*USUAL, "flash-tokenizer", "tensorflow-text", "blingfire"]
BLINGFIRE_MODELS = {
    "google-bert/bert-base-uncased": "bert_base_tok.bin",
    "google-bert/bert-base-cased": "bert_base_cased_tok.bin",
    "google-bert/bert-base-multilingual-cased": "bert_multi_cased.bin",
}


@dataclass(frozen=True)
class Setting:
    model: str
    folder: Path  # With the model's tokenizer.json and vocab.txt.
    lower_case: bool
    cores: int
    corpus_file: Path  # The same lines, for the calls that read a file.


@dataclass(frozen=True)
class Entry:
    """`rows` gives each line's ids from what `encode` returned, and is not timed."""

    name: str
    load: Callable[[], Any]
    encode: Callable[[Any, list[str]], Any]
    rows: Callable[[Any], Iterable[Sequence[int]]]
    gives_offsets: bool = False  # Into the original text.
    dropped_id: int | None = None  # What it leaves out by design, and is not expected to give.


def install(package: str) -> str:
    """Installs the newest release, pre-releases included. Returns its version, or the fault."""
    early = ["--pre"] if package == "tokenizers" else []
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", *early, package]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return f"would not install: {done.stderr.strip().splitlines()[-1]}"
    importlib.invalidate_caches()
    return importlib.metadata.version(package)


def _split(ids: Any, starts: Any) -> Iterable[Sequence[int]]:
    return (ids[start:end] for start, end in pairwise(starts))


def _wordpiece(setting: Setting) -> list[Entry]:
    def entry(name: str, offsets: bool) -> Entry:
        return Entry(
            name,
            lambda: wordpiece.Tokenizer(setting.folder),
            lambda tok, lines: tok.encode_flat(lines, setting.cores, return_offsets=offsets),
            lambda result: _split(*result[:2]),
            offsets,
        )

    return [entry("wordpiece", False), entry("wordpiece, offsets", True)]


def _model2vec(setting: Setting) -> list[Entry]:
    import model2vec_rs

    def load() -> Any:
        return model2vec_rs.Tokenizer.from_file(setting.folder / "tokenizer.json")

    return [
        Entry(
            "model2vec-rs",
            load,
            lambda tok, lines: tok.tokenize(lines),
            lambda result: _split(*result),
            dropped_id=load().unk_token_id,
        )
    ]


def _nanotoken(setting: Setting) -> list[Entry]:
    import nanotoken

    options = {"add_special_tokens": False, "parallel": setting.cores > 1}
    source = nanotoken.TextFileSource([str(setting.corpus_file)], separator=b"\n")
    calls = {
        "nanotoken": lambda tok, lines: tok.encode_batch(lines, **options),
        "nanotoken, from a file": lambda tok, _: tok.encode_files(source, **options),
    }
    path = str(setting.folder / "tokenizer.json")
    return [
        Entry(name, lambda: nanotoken.Tokenizer(path), call, lambda r: _split(r.ids, r.offsets))
        for name, call in calls.items()
    ]


def _tokie(setting: Setting) -> list[Entry]:
    import tokie

    def load() -> Any:
        return tokie.Tokenizer.from_json(str(setting.folder / "tokenizer.json"))

    return [
        Entry(
            "tokie",
            load,
            lambda tok, lines: tok.encode_batch_flat(lines, add_special_tokens=False),
            lambda result: _split(result[0], [0, *result[1].cumsum().tolist()]),
        ),
        Entry(
            "tokie, from a file",
            load,
            lambda tok, _: tok.encode_files([str(setting.corpus_file)], separator=b"\n"),
            lambda result: _split(*result),
        ),
    ]


def _tokenizers(setting: Setting) -> list[Entry]:
    import tokenizers

    def load() -> Any:
        return tokenizers.Tokenizer.from_file(str(setting.folder / "tokenizer.json")).compile()

    def encode(tok: Any, lines: list[str]) -> Any:
        return tok.encode_batch(lines, add_special_tokens=False, padding=None, truncation=None)

    return [Entry("tokenizers", load, encode, lambda result: (each.ids for each in result))]


def _splintr(setting: Setting) -> list[Entry]:
    import splintr

    def rows(result: tuple[bytes, bytes]) -> Iterable[Sequence[int]]:
        ids, starts = np.frombuffer(result[0], np.uint32), np.frombuffer(result[1], np.uint64)
        return (row[1:-1] for row in _split(ids, starts))

    return [
        Entry(
            "splintr",
            lambda: splintr.from_json(str(setting.folder / "tokenizer.json")),
            lambda tok, lines: tok.encode_batch_flat(lines),
            rows,
        )
    ]


def _flash_tokenizer(setting: Setting) -> list[Entry]:
    from flash_tokenizer import BertTokenizerFlash

    no_limit = 1 << 20
    return [
        Entry(
            "flash-tokenizer",
            lambda: BertTokenizerFlash(
                str(setting.folder / "vocab.txt"), setting.lower_case, no_limit
            ),
            lambda tok, lines: tok.tokenizer.batch_encode(
                lines, "longest", no_limit, setting.cores > 1
            ),
            lambda result: (row[1:-1] for row in result),
        )
    ]


def _tensorflow_text(setting: Setting) -> list[Entry]:
    import tensorflow_text

    vocab = (setting.folder / "vocab.txt").read_text("utf-8").split("\n")[:-1]

    def load() -> Any:
        return tensorflow_text.FastBertTokenizer(
            vocab, lower_case_nfd_strip_accents=setting.lower_case
        )

    def rows(ids: Any) -> Iterable[Sequence[int]]:
        return _split(ids.values.numpy(), ids.row_splits.numpy())

    return [
        Entry("tensorflow-text", load, lambda tok, lines: tok.tokenize(lines), rows),
        Entry(
            "tensorflow-text, offsets",
            load,
            lambda tok, lines: tok.tokenize_with_offsets(lines),
            lambda result: rows(result[0]),
            gives_offsets=True,
        ),
    ]


def _blingfire(setting: Setting) -> list[Entry]:
    import blingfire

    path = str(Path(blingfire.__file__).with_name(BLINGFIRE_MODELS[setting.model]))
    unknown = wordpiece.Tokenizer(setting.folder).unk_token_id

    def ids(model: Any, lines: list[str]) -> Any:
        return [blingfire.text_to_ids(model, line, 3 * len(line), unknown, True) for line in lines]

    def with_offsets(model: Any, lines: list[str]) -> Any:
        call = blingfire.utf8text_to_ids_with_offsets
        return [call(model, line.encode(), 3 * len(line), unknown, True) for line in lines]

    def load() -> Any:
        return blingfire.load_model(path)

    return [
        Entry("blingfire", load, ids, lambda result: result),
        Entry("blingfire, offsets", load, with_offsets, lambda r: (each[0] for each in r), True),
    ]


ENTRIES: dict[str, Callable[[Setting], list[Entry]]] = {
    "wordpiece": _wordpiece,
    "model2vec-rs": _model2vec,
    "nanotoken": _nanotoken,
    "tokie": _tokie,
    "tokenizers": _tokenizers,
    "splintr-rs": _splintr,
    "flash-tokenizer": _flash_tokenizer,
    "tensorflow-text": _tensorflow_text,
    "blingfire": _blingfire,
}
