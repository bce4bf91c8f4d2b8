"""This build's C library against that of an earlier commit, with results compared.

Calls go through ctypes, which adds about a microsecond to each, for both libraries. Warm queries
are too short for that, so query.c times them. All rows are on one core, unless they say otherwise.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import functools
import itertools
import json
import os
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
from harness import CACHE, ROOT, Contender, Corpus, format_seconds, paired_ratio, race, table

RELEASE = "7e84975"
ENGLISH_MODEL = "bert-base-uncased"
MULTILINGUAL_MODEL = "bert-base-multilingual-cased"
ENCODERS = 256
QUERY = b"Which river runs through the old town of Heidelberg, Germany?"
CODE_POINTS = 2
LONGEST_FIRST = 1

Handle = ctypes.c_void_p


class Text(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("length", ctypes.c_size_t))


class FlatTokens(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("ids", ctypes.c_void_p),
        ("row_starts", ctypes.c_void_p),
        ("offsets", ctypes.c_void_p),
        ("unit", ctypes.c_int),
    )


class EncodeOptions(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("switches", ctypes.c_bool * 3),
        ("truncation", ctypes.c_int),
        ("sides_and_offsets", ctypes.c_int * 3),
        ("max_length", ctypes.c_size_t),
        ("overlap_and_padding", ctypes.c_size_t * 3),
    )


class Encoding(ctypes.Structure):
    _fields_ = (("length", ctypes.c_size_t), ("ids", ctypes.POINTER(ctypes.c_int32)))


def text_of(data: bytes) -> Text:
    return Text(data, len(data))


class Library:
    def __init__(self, name: str, build: Path) -> None:
        self.name, self.build = name, build
        self.functions = ctypes.CDLL(str(build / "lib/libwordpiece.so"))
        self.tokenizer = functools.cache(self._load)
        self.encoding = ctypes.POINTER(Encoding)()

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.functions, function)(*arguments, None):
            raise SystemExit(f"{self.name}: {function} failed with status {status}")

    def new(self, function: str, *arguments: object) -> Handle:
        handle = Handle()
        self.call(function, *arguments, ctypes.byref(handle))
        return handle

    def _load(self, model: str) -> Handle:
        return self.new("wp_tokenizer_load", model.encode(), None)

    def new_encoder(self) -> Handle:
        return self.new("wp_encoder_new", self.tokenizer(ENGLISH_MODEL))

    def encode(self, encoder: Handle, text: Text, options: EncodeOptions | None = None) -> None:
        pointer = None if options is None else ctypes.byref(options)
        self.call("wp_encode", encoder, text, pointer, ctypes.byref(self.encoding))

    def latest_ids(self) -> list[int]:
        return list(self.encoding.contents.ids[: self.encoding.contents.length])


def build_commit(commit: str) -> Path:
    """Builds the library of a commit as a user would, once."""
    lookup = ["git", "rev-parse", "--verify", f"{commit}^{{commit}}"]
    source = CACHE / subprocess.check_output(lookup, cwd=ROOT, text=True).strip()
    build = source / "build"
    if not (build / "build.ninja").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", source.name], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        harness.run(["meson", "setup", build, source, "-Dtests=disabled"])
    harness.run(["meson", "compile", "-C", build, "wordpiece:shared_library"])
    return build


def row_of(work: str, timings: Sequence[harness.Timing], size: int | None = None) -> list[str]:
    ours, theirs = timings
    cells = [
        f"{size / each.median / 1e6:.0f} MB/s" if size else format_seconds(each.median)
        for each in timings
    ]
    return [work, *cells, f"{paired_ratio(theirs, ours):.2f}"]


@dataclass(frozen=True)
class Bulk:
    name: str
    corpus: Corpus
    model: str
    unit: int = 0
    threads: int = 1


class BulkRun:
    """One library's passes over a corpus. Each starts with a new batch, so with a cold cache."""

    def __init__(self, library: Library, work: Bulk, texts: ctypes.Array[Text]) -> None:
        self.library, self.work, self.texts = library, work, texts
        self.batch = Handle()
        capacity = sum(text.length for text in texts)
        self.arrays = (
            np.zeros(capacity, np.int32),
            np.zeros(len(texts) + 1, np.int64),
            np.zeros(capacity if work.unit else 0, np.int64),
        )
        addresses = (array.ctypes.data for array in self.arrays)
        self.result = FlatTokens(ctypes.sizeof(FlatTokens), capacity, *addresses, work.unit)
        self.start_afresh()
        self.tokenize(None)  # So that no timed pass pays for the result's pages.

    def start_afresh(self) -> None:
        self.library.functions.wp_batch_free(self.batch)
        tokenizer = self.library.tokenizer(self.work.model)
        self.batch = self.library.new("wp_batch_new", tokenizer, ctypes.c_size_t(self.work.threads))

    def tokenize(self, _: object) -> None:
        count, result = ctypes.c_size_t(len(self.texts)), ctypes.byref(self.result)
        self.library.call("wp_batch_tokenize", self.batch, self.texts, count, result)


@contextlib.contextmanager
def texts_of(corpus: Corpus) -> Iterator[ctypes.Array[Text]]:
    """The lines lie end to end, as in a file."""
    lines = [line.encode() for line in corpus.lines]
    joined = np.frombuffer(b"".join(lines), np.uint8)
    lengths = np.array([len(line) for line in lines], np.intp)
    fields = np.stack([joined.ctypes.data + np.cumsum(lengths) - lengths, lengths], axis=1)
    yield (Text * len(lines)).from_buffer(fields.data)


def race_runs(runs: Sequence[BulkRun], passes: int) -> list[harness.Timing]:
    contenders = [Contender(run.library.name, run.tokenize, run.start_afresh) for run in runs]
    timings = race(contenders, passes)
    for run in runs:
        run.library.functions.wp_batch_free(run.batch)
    return timings


def bulk_row(libraries: Sequence[Library], work: Bulk, passes: int) -> list[str]:
    with texts_of(work.corpus) as texts, harness.pinned(work.threads):
        runs = [BulkRun(library, work, texts) for library in libraries]
        if not all(map(np.array_equal, runs[0].arrays, runs[1].arrays)):
            raise SystemExit(f"the libraries differ on {work.name}")
        return row_of(work.name, race_runs(runs, passes), work.corpus.size)


def share_of_usual_speed(library: Library, work: Bulk, passes: int) -> str:
    usual = Bulk("", work.corpus, ENGLISH_MODEL)
    with texts_of(work.corpus) as texts, harness.pinned(1):
        timings = race_runs([BulkRun(library, each, texts) for each in (usual, work)], passes)
    return f"{work.name}: {paired_ratio(*timings):.2f} of the speed of {ENGLISH_MODEL}"


def usual_work(corpus: Corpus) -> Iterator[Bulk]:
    is_english = corpus.size < 1.02 * sum(map(len, corpus.lines))
    model = ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL
    yield Bulk(f"{corpus.name}, ids", corpus, model)
    yield Bulk(f"{corpus.name}, offsets too", corpus, model, unit=CODE_POINTS)
    yield Bulk(f"{corpus.name}, ids on two cores", corpus, model, threads=2)


def tokens_of(model: str) -> list[str]:
    return (ROOT / f"vocab/{model}.txt").read_text("utf-8").removesuffix("\n").split("\n")


def other_work(english: Corpus, scratch: Path) -> Iterator[Bulk]:
    """A small job, and the two kinds of tokenizer.json that take slower paths than BERT's."""
    yield Bulk(f"1.5 MB of {english.name}", english.part(1_500_000), ENGLISH_MODEL)
    vocab = {token: number for number, token in enumerate(tokens_of(ENGLISH_MODEL))}
    bert = {
        "normalizer": {"type": "BertNormalizer"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": vocab},
    }
    normalizers = [{"type": name} for name in ("NFD", "Lowercase", "StripAccents")]
    added = enumerate(("covid-19", "sars-cov-2", "e-mail", "<url>", "c++"), len(vocab))
    changes: dict[str, dict[str, object]] = {
        "a tokenizer built from parts": {
            "normalizer": {"type": "Sequence", "normalizers": normalizers},
            "pre_tokenizer": {"type": "Whitespace"},
        },
        "added tokens with punctuation": {
            "added_tokens": [
                {"id": id_, "content": text, "normalized": True} for id_, text in added
            ]
        },
    }
    for name, change in changes.items():
        path = scratch / f"{name}.json"
        path.write_text(json.dumps(bert | change))
        yield Bulk(f"{english.name}, {name}", english, str(path))


def loading_row(libraries: Sequence[Library], scratch: Path) -> list[str]:
    """One token more keeps the vocabulary from being taken for the built-in one."""
    tokens = [*tokens_of(MULTILINGUAL_MODEL), "wordpiece"]
    path = scratch / "vocab.txt"
    path.write_text("\n".join(tokens), "utf-8")

    def load(library: Library, _: object) -> None:
        library.functions.wp_tokenizer_free(library.new("wp_tokenizer_load", bytes(path), None))

    timings = race([Contender(it.name, functools.partial(load, it)) for it in libraries], 11)
    return row_of(f"loading {len(tokens):,} tokens", timings)


def warm_query_rows(
    libraries: Sequence[Library], lines: Sequence[bytes], scratch: Path
) -> Iterator[list[str]]:
    """Each query comes three times, and the last counts. A time includes reading the clock."""
    queries = [line[:60] + b"\n" for line in lines if len(line) >= 60][:2000]
    programs = [scratch / f"query{number}" for number in range(len(libraries))]
    for library, program in zip(libraries, programs, strict=True):
        folder = library.build.resolve() / "lib"
        linking = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lwordpiece", "-o", str(program)]
        includes = [f"-I{ROOT}/include", f"-I{library.build}/include"]
        harness.run(["cc", "-O2", *includes, ROOT / "bench/query.c", *linking])
    for work, arguments in (("a warm query", []), ("a warm query, offsets too", ["--offsets"])):
        timings = [harness.Timing(library.name) for library in libraries]
        results = set()
        for _, (program, timing) in itertools.product(
            range(11), zip(programs, timings, strict=True)
        ):
            output = subprocess.check_output([program, *arguments], input=b"".join(queries) * 3)
            rows = [line.partition(b" ") for line in output.splitlines()[-len(queries) :]]
            timing.seconds.append(statistics.median(int(row[0]) for row in rows) / 1e9)
            results.add(tuple(row[2] for row in rows))
        if len(results) != 1:
            raise SystemExit("the libraries gave different ids")
        yield row_of(work, timings)


def first_query_row(libraries: Sequence[Library]) -> list[str]:
    """The encoders are kept, as a server would keep them, so that each gets new memory."""
    made: list[tuple[Library, Handle]] = []

    def first_query(library: Library, _: object) -> None:
        made.append((library, library.new_encoder()))
        library.encode(made[-1][1], text_of(QUERY))

    timings = race([Contender(it.name, functools.partial(first_query, it)) for it in libraries], 51)
    require_equal_ids(libraries)
    for library, encoder in made:
        library.functions.wp_encoder_free(encoder)
    return row_of("a new encoder and its first query", timings)


def require_equal_ids(libraries: Sequence[Library]) -> None:
    if libraries[0].latest_ids() != libraries[1].latest_ids():
        raise SystemExit("the libraries gave different ids")


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def memory_row(libraries: Sequence[Library], work: str, lines: Sequence[bytes]) -> list[str]:
    texts = [text_of(line) for line in lines]
    sizes = []
    for library in libraries:
        before = resident_bytes()
        encoders = [library.new_encoder() for _ in range(ENCODERS)]
        for encoder, text in itertools.product(encoders, texts):
            library.encode(encoder, text)
        sizes.append(resident_bytes() - before)
        for encoder in encoders:
            library.functions.wp_encoder_free(encoder)
    cells = (f"{size / 1e6:.0f} MB" for size in sizes)
    return [f"{ENCODERS} encoders after {work} each", *cells, f"{sizes[1] / sizes[0]:.2f}"]


def truncation_rows(libraries: Sequence[Library], prose: bytes) -> Iterator[list[str]]:
    """The encoders are warm. A corpus of less than 50 MB is repeated."""
    options = EncodeOptions(ctypes.sizeof(EncodeOptions), truncation=LONGEST_FIRST, max_length=512)
    encoders = {library: library.new_encoder() for library in libraries}

    def cut(library: Library, text: Text, _: object) -> None:
        library.encode(encoders[library], text, options)

    for name, size in (("5 kB", 5_000), ("50 MB", 50_000_000)):
        text = text_of((prose * (size // len(prose) + 1))[:size])
        calls = [(library.name, functools.partial(cut, library, text)) for library in libraries]
        # Each timed call follows one of its own, so that the other's 50 MB evict nothing of it.
        timings = race([Contender(who, call, functools.partial(call, None)) for who, call in calls])
        require_equal_ids(libraries)
        yield row_of(f"{name} cut to 512 tokens", timings)
    for library, encoder in encoders.items():
        library.functions.wp_encoder_free(encoder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=RELEASE, metavar="COMMIT", help="default: %(default)s")
    parser.add_argument("--passes", type=int, default=7, help="over each corpus")
    harness.add_corpus_argument(parser)
    arguments = parser.parse_args()
    libraries = [
        Library("this build", harness.wordpiece_command().parent.parent),
        Library(arguments.against, build_commit(arguments.against)),
    ]
    corpora = list(harness.corpora(arguments))
    lines = [line.encode() for line in corpora[0].lines]
    totals = itertools.accumulate(map(len, lines))
    first_lines = lines[: sum(total <= 200_000 for total in totals)]
    print(harness.machine(), end="\n\n")
    with harness.scratch_folder() as folder:
        scratch = Path(folder)
        small, *slower = other_work(corpora[0], scratch)
        shares = [share_of_usual_speed(libraries[0], work, arguments.passes) for work in slower]
        bulk = itertools.chain(*map(usual_work, corpora), [small], slower)
        rows = [bulk_row(libraries, work, arguments.passes) for work in bulk]
        with harness.pinned(1):
            rows.append(loading_row(libraries, scratch))
            rows.extend(warm_query_rows(libraries, lines, scratch))
    with harness.pinned(1):
        rows.append(first_query_row(libraries))
        rows.append(memory_row(libraries, "one query", [QUERY]))
        rows.append(memory_row(libraries, "200 kB of lines", first_lines))
        rows.extend(truncation_rows(libraries, b" ".join(lines)))
    print(table(["work", *(library.name for library in libraries), "gain"], rows))
    print("", *shares, sep="\n")


if __name__ == "__main__":
    main()
