"""Races the tokenizer against every peer, after checking their ids, and draws the chart."""

from __future__ import annotations

import argparse
import itertools
import multiprocessing
import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import peer_tokenizers
import wordpiece
import worst_cases
from harness import Contender, Corpus, Timing
from huggingface_hub import snapshot_download
from peer_tokenizers import ENTRIES, Entry, Setting

SLOW_PASS = 2.0  # In seconds. So slow a peer is timed only in the pass that checks its ids.
WARM_RIVALS = 3  # The fastest peers' calls, which are also timed warm.
DOCUMENT_BYTES = 5000


@dataclass(frozen=True)
class Result:
    name: str
    speed: float  # MB/s
    warm_speed: float | None
    timing: Timing
    same_lines: float  # The share of lines whose ids are ours.
    gives_offsets: bool

    @property
    def is_ours(self) -> bool:
        return self.name.startswith("wordpiece")


def contender_of(entry: Entry, content: bytes) -> Contender:
    # New strings too, since a str keeps its UTF-8 once anybody has asked for it.
    return Contender(
        entry.name,
        lambda state: entry.encode(*state),
        lambda: (entry.load(), content.decode().split("\n")[:-1]),
    )


def warm_contender_of(entry: Entry, lines: list[str]) -> Contender:
    """Every pass has the same tokenizer and the same strings, as nanotoken measures."""
    tokenizer = entry.load()
    return Contender(entry.name, lambda _: entry.encode(tokenizer, lines))


def check(entry: Entry, content: bytes, expected: list[bytes]) -> tuple[float, Timing]:
    """The share of lines with our ids, and the time that it took. The first call sets them."""
    contender = contender_of(entry, content)
    state = contender.set_up()
    start = time.perf_counter()
    result = contender.work(state)
    timing = Timing(entry.name, [time.perf_counter() - start])
    rows = [np.asarray(row, np.int32).tobytes() for row in entry.rows(result)]
    expected += [] if expected else rows
    if entry.dropped_id is not None:
        arrays = (np.frombuffer(row, np.int32) for row in expected)
        expected = [ids[ids != entry.dropped_id].tobytes() for ids in arrays]
    return sum(map(bytes.__eq__, rows, expected)) / len(expected), timing


def race_all(setting: Setting, packages: list[str], passes: int) -> list[Result]:
    """Runs in a new process, so that each peer sizes its thread pool for the pinned cores."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    content = setting.corpus_file.read_bytes()
    lines = content.decode().split("\n")[:-1]
    expected: list[bytes] = []
    same_lines: dict[Entry, float] = {}
    timings: dict[Entry, Timing] = {}
    for package in ["wordpiece", *packages]:
        try:
            for entry in ENTRIES[package](setting):
                same_lines[entry], timings[entry] = check(entry, content, expected)
        except Exception as error:
            if package == "wordpiece":
                raise
            print(f"{package} would not run: {error!r:.200}", flush=True)
    ours, _, *peers = timings
    rivals = sorted(peers, key=lambda entry: timings[entry].median)[:WARM_RIVALS]
    raced = [e for e in timings if timings[e].median < SLOW_PASS or e in (ours, *rivals[:1])]
    cold = harness.race([contender_of(entry, content) for entry in raced], passes)
    timings.update(zip(raced, cold, strict=True))
    warm = harness.race([warm_contender_of(entry, lines) for entry in (ours, *rivals)], 3)
    megabytes = (len(content) - len(lines)) / 1e6
    warm_speeds = {timing.name: megabytes / min(timing.seconds) for timing in warm}
    return [
        Result(
            entry.name,
            megabytes / timing.median,
            warm_speeds.get(entry.name),
            timing,
            same_lines[entry],
            entry.gives_offsets,
        )
        for entry, timing in timings.items()
    ]


def model_for(corpus: Corpus) -> str:
    """The English model for text that is mostly ASCII, and otherwise the multilingual one."""
    is_english = sum(map(len, corpus.lines)) > 0.95 * corpus.size
    return "google-bert/bert-base-" + ("uncased" if is_english else "multilingual-cased")


def measure(corpus: Corpus, model: str, cores: int, arguments: argparse.Namespace) -> list[Result]:
    folder = Path(snapshot_download(model, allow_patterns=["tokenizer*.json", "vocab.txt"]))
    lower_case = wordpiece.Tokenizer(folder).tokenize("A") == ["a"]
    with (
        harness.scratch_folder() as scratch,
        harness.pinned(cores),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        setting = Setting(model, folder, lower_case, cores, corpus.write(Path(scratch) / "corpus"))
        return process.submit(race_all, setting, arguments.peers, arguments.passes).result()


def ratios(results: list[Result]) -> Iterator[str]:
    ours, ours_with_offsets, *peers = results
    for our, kind, rivals in [
        (ours, "", peers),
        (ours, " exact", [peer for peer in peers if peer.same_lines == 1]),
        (ours_with_offsets, " offset-giving", [peer for peer in peers if peer.gives_offsets]),
    ]:
        if rivals:
            best = max(rivals, key=lambda peer: peer.speed)
            ratio = our.speed / best.speed
            yield f"{our.name}: {ratio:.1f} times the fastest{kind} peer ({best.name})"
    if ours.warm_speed and (best_warm := max((p.warm_speed or 0 for p in peers), default=0)):
        yield f"warm, {ours.warm_speed / best_warm:.1f} times the fastest peer"
    yield f"with offsets, {ours_with_offsets.speed / ours.speed:.2f} of the speed without"


def row_of(result: Result) -> list[str]:
    spread = f"{result.timing.spread:.0%}" if len(result.timing.seconds) > 1 else "one pass"
    warm = f"{result.warm_speed:.1f}" if result.warm_speed else ""
    return [result.name, f"{result.speed:.1f}", spread, warm, f"{result.same_lines:.3%}"]


def report(title: str, results: list[Result]) -> None:
    header = ["", "MB/s", "spread", "warm MB/s", "texts with our ids"]
    table = harness.table(header, map(row_of, results))
    print(f"\n## {title}\n", table, "", *ratios(results), sep="\n", flush=True)


def draw(charts: dict[str, list[Result]], path: Path) -> None:
    """A panel for each corpus, with the best call of each package for ids alone."""
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wordpiece", "font.size": 9})
    figure, panels = pyplot.subplots(
        len(charts), figsize=(7, 2 * len(charts)), squeeze=False, layout="constrained"
    )
    for (panel,), (title, results) in zip(panels, charts.items(), strict=True):
        slowest_first = sorted((r for r in results if not r.gives_offsets), key=lambda r: r.speed)
        best = {result.name.split(",")[0]: result for result in slowest_first}
        names = sorted(best, key=lambda name: best[name].speed)
        colours = ["#1f6fb2" if best[name].is_ours else "#b0b6bd" for name in names]
        panel.bar_label(
            panel.barh(names, [best[name].speed for name in names], color=colours), fmt=" %.0f MB/s"
        )
        panel.set_title(title, loc="left")
        panel.set_xticks([])
        panel.margins(x=0.12)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
    print(f"\nThe chart is in {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--worst-cases", action="store_true", help="race on these, not on corpora")
    parser.add_argument("--model", help="on huggingface.co; by default one that suits each corpus")
    parser.add_argument(
        "--peers", nargs="*", choices=peer_tokenizers.PACKAGES, default=peer_tokenizers.USUAL
    )
    shapes = ["lines", "documents"]
    parser.add_argument(
        "--texts", nargs="+", choices=shapes, default=shapes, help="a document has about 5 kB"
    )
    parser.add_argument("--cores", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--chart", type=Path, default=harness.CACHE / "peers.svg")
    arguments = parser.parse_args()

    print(harness.machine())
    for package in arguments.peers:
        print(package, peer_tokenizers.install(package), flush=True)
    worst = (worst_cases.worst_case(name, 2_000_000) for name in worst_cases.LINES)
    charts = {}
    for corpus in worst if arguments.worst_cases else harness.corpora(arguments):
        model = arguments.model or (
            "google-bert/bert-base-uncased" if arguments.worst_cases else model_for(corpus)
        )
        for shape, cores in itertools.product(arguments.texts, arguments.cores):
            texts = corpus.documents(DOCUMENT_BYTES) if shape == "documents" else corpus
            title = f"{corpus.name}: {texts.size / 1e6:.1f} MB of {shape}, {model.split('/')[-1]}, "
            title += "one core" if cores == 1 else f"{cores} cores"
            results = measure(texts, model, cores, arguments)
            report(title, results)
            if (shape, cores) == (arguments.texts[0], arguments.cores[0]):
                charts[title] = results
    arguments.chart.parent.mkdir(exist_ok=True)
    draw(charts, arguments.chart)


if __name__ == "__main__":
    main()
