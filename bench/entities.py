"""`answers` and `score` against the decoding loop of run_ner.py with seqeval; then memory."""

from __future__ import annotations

import argparse
import json
import math
import subprocess
from collections.abc import Iterable
from pathlib import Path

import harness
import numpy as np
import seqeval.metrics
from tag import TAGS, write_conll

TIMED_BYTES = 2_000_000  # Of text. Its logits take about 40 times that.


def prepare(folder: Path, lines: Iterable[str]) -> list[harness.Command]:
    """Writes a file, its records, and logits that miss about one tag in fifty. Gives our steps."""
    folder.mkdir()
    conll = write_conll(folder / "words.conll", lines)
    wordpiece, out = harness.wordpiece_command(), f"--output_dir={folder}"
    recipe = ["--recipe=run_ner", "--max_seq_length=128", "--labels=" + ",".join(TAGS)]
    files = [f"--eval_file={conll}", out]
    harness.run([wordpiece, "tag", *files, "--model=bert-base-uncased", "--format=npy", *recipe])
    labels = np.load(folder / "eval.label_ids.npy")
    logits = np.random.default_rng(0).standard_normal((*labels.shape, len(TAGS)), np.float32)
    logits += 4 * (labels[..., np.newaxis] == np.arange(len(TAGS)))
    np.save(folder / "logits.npy", logits)
    return [
        [wordpiece, "answers", f"--predict_file={conll}", f"--logits={folder}/logits.npy", out],
        [wordpiece, "score", conll, folder / "predictions.jsonl"],
    ]


def peer_f1(folder: Path) -> float:
    """As compute_metrics in run_ner.py, whose metric makes these two calls.

    It is spared what we also do: reading the words, and writing the predictions.
    """
    best = np.load(folder / "logits.npy").argmax(axis=2)
    labels = np.load(folder / "eval.label_ids.npy")
    predicted = [
        [TAGS[tag] for tag, label in zip(row, truth, strict=True) if label != -100]
        for row, truth in zip(best, labels, strict=True)
    ]
    actual = [[TAGS[label] for label in truth if label != -100] for truth in labels]
    report = seqeval.metrics.classification_report(actual, predicted, output_dict=True)
    seqeval.metrics.accuracy_score(actual, predicted)
    return 100 * float(report["micro avg"]["f1-score"])


def compare_with_peer(folder: Path, steps: list[harness.Command], passes: int) -> None:
    def ours(name: str, *flags: str) -> harness.Contender:
        def work(_: object) -> None:
            for step in steps:
                harness.run([*step, *flags])

        return harness.Contender(name, work, (folder / "predictions.jsonl").unlink)

    harness.run(steps[0])
    scores = json.loads(subprocess.run(steps[1], capture_output=True, check=True).stdout)
    # The peer does not count the few words that were cut off or have no tokens.
    if not math.isclose(scores["f1"], expected := peer_f1(folder), abs_tol=0.1):
        raise SystemExit(f"our F1 is {scores['f1']}, and seqeval's {expected}")
    contenders = [
        ours("wordpiece"),
        ours("wordpiece, one thread", "--threads=1"),
        harness.Contender(
            "run_ner.py's loop and seqeval", lambda _: peer_f1(folder), most_passes=3
        ),
    ]
    timings = harness.race(contenders, passes)
    print(
        f"\n{scores['total']} sentences; our F1 is {scores['f1']:.3f}, and seqeval's {expected:.3f}"
    )
    print(harness.timing_table(timings, (folder / "words.conll").stat().st_size))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=7)
    parser.add_argument("--bytes", type=int, default=TIMED_BYTES, help="of text to time")
    harness.add_corpus_argument(parser)
    arguments = parser.parse_args()
    print(harness.machine())
    lines = next(harness.corpora(arguments, ["english"])).part(arguments.bytes).lines
    peaks = []
    for copies in (1, 5):
        with harness.scratch_folder() as name:
            folder = Path(name) / "run"
            steps = prepare(folder, [*lines] * copies)
            if copies == 1:
                compare_with_peer(folder, steps, arguments.passes)
            sizes = [(folder / "logits.npy").stat().st_size, *map(harness.peak_memory, steps)]
            peaks.append([f"{size / 1e6:.1f} MB" for size in sizes])
    print("\n" + harness.table(["logits", "peak memory of answers", "of score"], peaks))


if __name__ == "__main__":
    main()
