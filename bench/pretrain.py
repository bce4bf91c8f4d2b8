"""`wordpiece pretrain` against create_pretraining_data.py, and --pack against datasets.map."""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path
from typing import Any

import datasets
import harness
import numpy as np
import output_cost
import tf_records
import transformers
from harness import Command, Contender, Corpus

LINES_A_DOCUMENT = 40
PACKED_LENGTH = 512
MODEL = "google-bert/bert-base-uncased"
SENTENCE_END = re.compile(r"(?<=[.!?।]) +(?![a-z])|(?<=[。！？])(?=\w)")  # Nearly as ours.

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


def documents_of(corpus: Corpus, between_lines: str) -> list[str]:
    starts = range(0, len(corpus.lines), LINES_A_DOCUMENT)
    return [between_lines.join(corpus.lines[at : at + LINES_A_DOCUMENT]) for at in starts]


def write_documents(corpus: Corpus, path: Path) -> Path:
    path.write_text("\n\n".join(documents_of(corpus, "\n")) + "\n", "utf-8")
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


def measure_masking(corpus: Corpus, folder: Path, small_size: int, large_size: int) -> None:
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


def group_texts(columns: dict[str, list[list[int]]]) -> dict[str, list[list[int]]]:
    """As run_mlm.py groups: a batch's tokens end to end, cut into full rows."""
    joined = {name: list(chain.from_iterable(rows)) for name, rows in columns.items()}
    starts = range(0, len(joined["input_ids"]) - PACKED_LENGTH + 1, PACKED_LENGTH)
    return {name: [ids[at : at + PACKED_LENGTH] for at in starts] for name, ids in joined.items()}


def map_and_group(table: datasets.Dataset, tok: Any) -> datasets.Dataset:
    def tokenize(rows: dict[str, list[str]]) -> Any:
        return tok(rows["text"], return_special_tokens_mask=True, verbose=False)

    return table.map(tokenize, batched=True, remove_columns="text").map(group_texts, batched=True)


def measure_packing(corpus: Corpus, folder: Path) -> None:
    documents = documents_of(corpus, " ")
    rows, lines = folder / "rows.jsonl", folder / "lines.txt"
    rows.write_text(
        "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in documents),
        "utf-8",
    )
    lines.write_text("\n\n".join(SENTENCE_END.sub("\n", text) for text in documents), "utf-8")
    flags = (
        "--pack",
        f"--max_seq_length={PACKED_LENGTH}",
        "--format=npy",
        f"--model={MODEL}",
    )

    def packer(name: str, text: Path, *more: str) -> Contender:
        output = folder / text.stem
        command = pretrain(text, output, *flags, *more)
        return Contender(
            name, lambda _: harness.run(command), lambda: shutil.rmtree(output, ignore_errors=True)
        )

    # The peer's table is in memory, so it reads and writes no file, and has no cache.
    table = datasets.Dataset.from_dict({"text": documents})
    tok = transformers.AutoTokenizer.from_pretrained(MODEL)
    contenders = [packer("--text", rows, "--text=text"), packer("sentences in lines", lines)]
    peer = Contender("datasets.map", lambda _: map_and_group(table, tok), most_passes=3)
    from_rows, from_lines, mapped = timings = harness.race([*contenders, peer], 9)

    expected = sum(map(len, tok(documents, add_special_tokens=False, verbose=False)["input_ids"]))
    for name in ("rows", "lines"):
        if json.loads((folder / name / "train.manifest.json").read_text())["tokens"] != expected:
            raise SystemExit(f"the {name} do not give as many tokens as transformers")
    print(f"\n{corpus.name}, {len(documents)} documents packed in rows of {PACKED_LENGTH}\n")
    print(harness.timing_table(timings, corpus.size))
    print(
        f"\n--text takes {harness.paired_ratio(from_rows, from_lines):.2f} times as long as lines."
    )
    print(f"It is {mapped.median / from_rows.median:.0f} times as fast as datasets.map.")
    print(f"Its rows are {np.load(folder / 'rows/train.input_mask.npy').mean():.1%} full.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    harness.add_corpus_argument(parser)
    parser.add_argument("--script-mb", type=float, default=2, help="the most that both convert")
    parser.add_argument("--mb", type=float, default=25, help="the most that wordpiece converts")
    parser.add_argument("--only", choices=["masking", "packing"])
    arguments = parser.parse_args()
    datasets.disable_progress_bars()
    print(harness.machine())
    for corpus in harness.corpora(arguments, ["english"]):
        with harness.scratch_folder() as name:
            small, large = int(arguments.script_mb * 1e6), int(arguments.mb * 1e6)
            if arguments.only != "packing":
                measure_masking(corpus, Path(name), small, large)
            if arguments.only != "masking":
                measure_packing(corpus.part(large), Path(name))


if __name__ == "__main__":
    main()
