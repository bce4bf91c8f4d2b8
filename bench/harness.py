"""What all benchmarks share: a fair race, its table, and text to race on.

contenders = [
    Contender("wordpiece", lambda tok: tok.encode_flat(lines), set_up=new_tokenizer),
    Contender.of_command("cat", ["cat", path]),
]
with pinned(1):
    print(timing_table(race(contenders), size=corpus.size))
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import gc
import gzip
import html
import io
import math
import os
import platform
import re
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "build-bench"
CORPORA = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "wordpiece/corpora"

Command = Sequence[str | Path]


def wordpiece_command() -> Path:
    """The built command: $WORDPIECE, or else the one in build/."""
    path = Path(os.environ.get("WORDPIECE", ROOT / "build/cli/wordpiece")).resolve()
    if not path.is_file():
        raise SystemExit(f"{path} is missing: build the project, or set WORDPIECE")
    return path


def run(command: Command) -> None:
    """Runs a command without its output, and shows its messages only if it fails."""
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode != 0:
        messages = done.stderr.decode(errors="replace")
        raise SystemExit(f"{command[0]} ended with status {done.returncode}:\n{messages}")


def peak_memory(command: Command) -> int:
    """The largest resident size of a command, in bytes. It needs GNU time (Debian: time)."""
    # wait4() would do without, but Linux starts a child's peak at the size of its parent.
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "--format=%M", f"--output={report.name}", *command])
        return int(report.read()) * 1024


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder, in memory where the system allows, so that no disk is measured."""
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    return tempfile.TemporaryDirectory(prefix="wordpiece-bench-", dir=in_memory)


def _set_affinity(cpus: Iterable[int]) -> None:
    # Affinity belongs to each thread, and a peer's pool may be running already.
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cpus)


@contextlib.contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Keeps this process, and those it starts, on so many cores."""
    allowed = sorted(os.sched_getaffinity(0))
    if cores > len(allowed):
        raise SystemExit(f"this benchmark needs {cores} cores, and has {len(allowed)}")
    _set_affinity(allowed[-cores:])
    try:
        yield
    finally:
        _set_affinity(allowed)


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    """Keeps a process spinning on each core that this one may use."""
    with contextlib.ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, [core])
        yield


def machine() -> str:
    """One line on the hardware and the system, to publish beside the figures."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
    )


@dataclass(frozen=True)
class Contender:
    """`work` is timed. It receives what `set_up`, which is not, returned for this pass."""

    name: str
    work: Callable[[Any], object]
    set_up: Callable[[], object] = lambda: None
    most_passes: int | None = None  # For a peer that takes minutes.

    @staticmethod
    def of_command(name: str, command: Command, most_passes: int | None = None) -> Contender:
        return Contender(name, lambda _: run(command), most_passes=most_passes)


@dataclass
class Timing:
    name: str
    seconds: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """From the fastest pass to the slowest, as a share of the median."""
        return (max(self.seconds) - min(self.seconds)) / self.median


def _time_one_pass(contender: Contender) -> float:
    state = contender.set_up()
    gc.collect()
    start = time.perf_counter()
    result = contender.work(state)
    seconds = time.perf_counter() - start
    del result  # Only now, so that nobody is charged for freeing it.
    return seconds


def race(contenders: Sequence[Contender], passes: int = 5) -> list[Timing]:
    """Times the contenders in turn, so that a change in the machine's load hits them alike."""
    timings = [Timing(contender.name) for contender in contenders]
    for number in range(passes):
        for contender, timing in zip(contenders, timings, strict=True):
            if contender.most_passes is None or number < contender.most_passes:
                timing.seconds.append(_time_one_pass(contender))
    return timings


def paired_ratio(timing: Timing, other: Timing) -> float:
    """The median ratio of neighbouring passes, which holds when the machine's speed drifts."""
    return statistics.median(a / b for a, b in zip(timing.seconds, other.seconds, strict=True))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Markdown that also reads well in a terminal. All columns but the first align right."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def format_seconds(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= scale:
            return f"{seconds / scale:.2f} {unit}"
    return f"{seconds / 1e-6:.2f} µs"


def timing_table(timings: Sequence[Timing], size: int | None = None) -> str:
    """Each median, and its ratio to the first. With the input's `size` in bytes, MB/s too."""
    header = ["", "median", "spread", "passes", "relative time", *(["MB/s"] if size else [])]
    rows = (
        [
            timing.name,
            format_seconds(timing.median),
            f"{timing.spread:.0%}",
            len(timing.seconds),
            f"{timing.median / timings[0].median:.2f}",
            *([f"{size / timing.median / 1e6:.1f}"] if size else []),
        ]
        for timing in timings
    )
    return table(header, rows)


@dataclass(frozen=True)
class Corpus:
    """Lines that never repeat, because a looped text measures only a cache."""

    name: str
    lines: list[str]

    @staticmethod
    def of_texts(name: str, texts: Iterable[str]) -> Corpus:
        lines = (line.strip() for text in texts for line in text.split("\n"))
        return Corpus(name, list(dict.fromkeys(filter(None, lines))))

    @staticmethod
    def of_files(name: str, paths: Iterable[Path]) -> Corpus:
        return Corpus.of_texts(name, (path.read_text("utf-8-sig") for path in paths))

    @functools.cached_property
    def size(self) -> int:
        """In bytes of UTF-8, without line ends."""
        return sum(len(line.encode()) for line in self.lines)

    def part(self, size: int) -> Corpus:
        """About so many bytes, for a slow peer: runs of lines from all over the corpus."""
        run, step = 100, math.ceil(self.size / size)
        starts = range(0, len(self.lines), run * step)
        return Corpus(self.name, [line for at in starts for line in self.lines[at : at + run]])

    def documents(self, size: int) -> Corpus:
        """The same text, with neighbouring lines joined until each has so many bytes."""
        documents: list[list[str]] = []
        filled = size
        for line in self.lines:
            if filled >= size:
                documents.append([])
                filled = 0
            documents[-1].append(line)
            filled += len(line.encode()) + 1
        return Corpus(self.name, [" ".join(lines) for lines in documents])

    def write(self, path: Path) -> Path:
        path.write_text("".join(f"{line}\n" for line in self.lines), "utf-8")
        return path


# For each default corpus: Debian packages, and a pattern for the files to take from each.
DEFAULT_CORPORA = {
    "english": {
        "debian-handbook": r"/html/en-US/[^/]+\.html$",
        "dict-foldoc": r"\.dict\.dz$",
        "dict-gcide": r"\.dict\.dz$",
        "dict-wn": r"\.dict\.dz$",
        "fortunes": r"/games/fortunes/[^./]+$",
        "git-doc": r"\.txt$",
        "libreoffice-help-en-us": r"\.html$",
        "linux-doc-6.1": r"/html/_sources/(?!translations/).*\.txt$",
        "perl-doc": r"\.pod$",
        "postgresql-doc-15": r"\.html$",
        "python3.11-doc": r"/html/_sources/.*\.txt$",
    },
    "chinese": {
        "debian-handbook": r"/html/zh-../[^/]+\.html$",
        "fortunes-zh": r"/games/fortunes/[^./]+$",
    },
    "mixed": {"debian-handbook": r"/html/(?!en-|zh-)[^/]+/[^/]+\.html$"},
}


def _plain_text(name: str, content: bytes) -> str:
    text = (gzip.decompress(content) if name.endswith(".dz") else content).decode(errors="ignore")
    if name.endswith(".html"):
        return html.unescape(re.sub(r"<[^>]*>", "", text.replace("</div>", "\n")))
    return re.sub(r"\x1b\[[0-9;]*m", "", text)  # Some fortunes are coloured for a terminal.


def _package_texts(package: str, pattern: str) -> Iterator[str]:
    """Reads files of a Debian package without installing it, so no root is needed."""
    if not any(CORPORA.glob(f"{package}_*.deb")):
        subprocess.run(["apt-get", "-qq", "download", package], cwd=CORPORA, check=True)
    unpack: Command = ["dpkg-deb", "--fsys-tarfile", max(CORPORA.glob(f"{package}_*.deb"))]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(unpack))) as archive:
        for member in archive:
            wanted = member.isfile() and re.search(pattern, member.name)
            if wanted and (file := archive.extractfile(member)):
                yield _plain_text(member.name, file.read())


def default_corpus(name: str) -> Corpus:
    """One of DEFAULT_CORPORA, downloaded on first use."""
    path = CORPORA / f"{name}.txt"
    if not path.exists():
        CORPORA.mkdir(parents=True, exist_ok=True)
        sources = DEFAULT_CORPORA[name].items()
        corpus = Corpus.of_texts(name, (text for each in sources for text in _package_texts(*each)))
        if name != "english":  # The translations leave many paragraphs in English.
            corpus = Corpus(name, [line for line in corpus.lines if not _looks_english(line)])
        corpus.write(path.with_suffix(".part")).rename(path)
    return Corpus.of_files(name, [path])


def _looks_english(line: str) -> bool:
    return re.sub("[\u00a0\u2010-\u2027]", "", line).isascii()


def add_corpus_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpus",
        action="append",
        nargs="+",
        metavar="NAME_OR_FILE",
        help=f"one of {', '.join(DEFAULT_CORPORA)}, or UTF-8 files that together make one corpus; "
        "may be repeated",
    )
    parser.add_argument("--corpus-mb", type=float, help="take at most so much of each corpus")


def corpora(
    arguments: argparse.Namespace, default: Iterable[str] = tuple(DEFAULT_CORPORA)
) -> Iterator[Corpus]:
    """What --corpus named, or else the default corpora of these names."""
    for first, *others in arguments.corpus or ([name] for name in default):
        if first in DEFAULT_CORPORA and not others:
            corpus = default_corpus(first)
        else:
            name = Path(first).name + (f" and {len(others)} more" if others else "")
            corpus = Corpus.of_files(name, map(Path, [first, *others]))
        yield corpus.part(int(arguments.corpus_mb * 1e6)) if arguments.corpus_mb else corpus
