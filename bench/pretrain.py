"""`wordpiece pretrain` against create_pretraining_data.py, and how full its packed rows are."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np
import output_cost
import tf_records
from harness import Command, Corpus

LINES_A_DOCUMENT = 40

# It prints its time and the growth of its memory, so that TensorFlow's import is not counted.
SCRIPT = """
import re, sys, time
from reference import reference_module
script = reference_module("create_pretraining_data")
script.FLAGS(sys.argv)
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before, start = peak(), time.perf_counter()
script.main(None)
print(time.perf_counter() - start, peak() - before)
"""


def write_documents(corpus: Corpus, path: Path) -> Path:
    starts = range(0, len(corpus.lines), LINES_A_DOCUMENT)
    documents = ("\n".join(corpus.lines[at : at + LINES_A_DOCUMENT]) for at in starts)
    path.write_text("\n\n".join(documents) + "\n", "utf-8")
    return path


def run_script(text: Path, folder: Path) -> tuple[float, int]:
    """Its seconds and its bytes of memory."""
    vocab = harness.ROOT / "vocab/bert-base-uncased.txt"
    flags = [f"--input_file={text}", f"--output_file={folder}/script", f"--vocab_file={vocab}"]
    command = [sys.executable, "-c", SCRIPT, *flags]
    done = subprocess.run(
        command, cwd=harness.ROOT / "tests/reference", capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    seconds, memory = done.stdout.split()
    return float(seconds), int(memory)


def pretrain(text: Path, folder: Path, *flags: str) -> Command:
    return [
        harness.wordpiece_command(),
        "pretrain",
        f"--input_file={text}",
        f"--output_dir={folder}",
        *flags,
    ]


def measure(corpus: Corpus, folder: Path, small_size: int, large_size: int) -> None:
    small = write_documents(corpus.part(small_size), folder / "small")
    large = write_documents(corpus.part(large_size), folder / "large")
    ours = folder / "train.tf_record"
    results = [("the script", small, *run_script(small, folder))]
    harness.run(pretrain(small, folder))
    count = tf_records.require_equal(ours, folder / "script")
    for name, text, flags in (
        ("wordpiece", small, []),
        ("wordpiece, one thread", small, ["--threads=1"]),
        ("wordpiece", large, []),
        ("wordpiece --group_size=4", large, ["--group_size=4"]),
    ):
        command = pretrain(text, folder, *flags)
        (timing,) = harness.race(
            [tf_records.contender(name, command, ours)], 9 if text == small else 3
        )
        results.append((name, text, timing.median, harness.peak_memory(command)))
    rates = [text.stat().st_size / seconds for _, text, seconds, _ in results]
    rows = (
        [
            name,
            f"{text.stat().st_size / 1e6:.1f}",
            harness.format_seconds(seconds),
            f"{rate / rates[0]:.0f}",
            f"{memory / 1e6:.0f}",
        ]
        for (name, text, seconds, memory), rate in zip(results, rates, strict=True)
    )
    print(
        f"\n{corpus.name}, at the defaults; the small text makes the same {count} records in both\n"
    )
    print(harness.table(["", "MB", "time", "relative speed", "peak MB"], rows))
    output_cost.compare(lambda out: pretrain(small, out), folder, 9)
    harness.run(pretrain(large, folder, "--pack", "--max_seq_length=512", "--format=npy"))
    print(f"\nPacked rows of 512 are {np.load(folder / 'train.input_mask.npy').mean():.1%} full.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--script-mb", type=float, default=2, help="the most that both convert")
    parser.add_argument("--mb", type=float, default=25, help="the most that wordpiece converts")
    arguments = parser.parse_args()
    print(harness.machine())
    for corpus in harness.corpora(arguments, ["english"]):
        with harness.scratch_folder() as name:
            measure(corpus, Path(name), int(arguments.script_mb * 1e6), int(arguments.mb * 1e6))


if __name__ == "__main__":
    main()
