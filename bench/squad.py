"""`wordpiece squad` against run_squad.py and `cp` of its output; gzip, shards, load and memory."""

from __future__ import annotations

import argparse
import functools
import itertools
import json
import random
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import harness
import output_cost
import squad_reference
from harness import Command, Contender
from output_cost import into_empty_folder

Article = dict[str, Any]

MODES = {
    "shuffled": ["--train_file"],
    "shuffled, one thread": ["--threads=1", "--train_file"],  # As run_squad.py has.
    "unshuffled": ["--shuffle=false", "--train_file"],
    "evaluation": ["--predict_file"],
}


DEV_SET_PARAGRAPHS = 1200
PARAGRAPH_WORDS = 130


def made_up_articles(corpus: harness.Corpus) -> Iterator[Article]:
    """Of one paragraph each, in the proportions of the SQuAD 2.0 dev set. No text comes twice."""
    rng = random.Random(1)
    words = (word for line in corpus.lines for word in line.split())
    for start in itertools.count(0, PARAGRAPH_WORDS):
        context = list(itertools.islice(words, PARAGRAPH_WORDS))
        if len(context) < PARAGRAPH_WORDS:
            return
        questions = []
        for number in range(10):
            first = rng.randrange(1, 120)
            answer = {
                "text": " ".join(context[first : first + 3]).rstrip(".,") or context[first],
                "answer_start": len(" ".join(context[:first])) + 1,
            }
            question = " ".join(rng.sample(context, 10)) + "?"
            answers = [answer] * 3 * (number % 2)
            questions.append(
                {"id": f"{start + number:024x}", "question": question, "answers": answers}
            )
        yield {"paragraphs": [{"context": " ".join(context), "qas": questions}]}


def write_articles(articles: Iterable[Article], path: Path) -> Path:
    with path.open("w") as file:
        file.write('{"data": [')
        for number, article in enumerate(articles):
            file.write("," * (number > 0) + json.dumps(article))
        file.write("]}")
    return path


def write_for_reference(data: Path, path: Path) -> Path:
    """It needs is_impossible, and refuses a question with several answers."""
    articles = json.loads(data.read_bytes())["data"]
    for article in articles:
        for paragraph in article["paragraphs"]:
            for question in paragraph["qas"]:
                question.setdefault("is_impossible", not question["answers"])
                del question["answers"][1:]
    return write_articles(articles, path)


def squad(mode: str, data: Path, out: Path) -> Command:
    flags = ["--model=bert-base-uncased", f"--output_dir={out}", *MODES[mode]]
    return [harness.wordpiece_command(), "squad", *flags, data]


def run_reference(data: Path, output: Path) -> None:
    examples = squad_reference.load().read_squad_examples(str(data), True)
    squad_reference.Reference().write(examples, True, output)


def compare_with_reference(data: Path, scratch: Path, passes: int) -> None:
    plain, theirs = write_for_reference(data, scratch / "plain.json"), scratch / "theirs.tf_record"
    folders = {mode: scratch / f"mode-{number}" for number, mode in enumerate(MODES)}
    contenders = [
        into_empty_folder(f"wordpiece, {mode}", [*squad(mode, data, out), "--align=reference"], out)
        for mode, out in folders.items()
    ]
    name = "run_squad.py, shuffled, without its imports"
    contenders.append(
        Contender(name, lambda _: run_reference(plain, theirs), squad_reference.load, 1)
    )
    timings = harness.race(contenders, passes)
    ours = folders["shuffled"] / "train.tf_record"
    if squad_reference.read_records(theirs) != squad_reference.read_records(ours):
        raise SystemExit("the records differ from those of run_squad.py")
    print("\n" + harness.timing_table(timings))
    on_all, on_one = (timings[-1].median / timing.median for timing in timings[:2])
    print(f"\nSame records, {on_all:.0f} times as fast, or {on_one:.0f} times on one thread.")


def compare_with_cp(data: Path, scratch: Path, passes: int) -> None:
    print(f"\nShuffled, {data.stat().st_size / 1e6:.1f} MB in")
    command = functools.partial(squad, "shuffled", data)
    output_cost.compare(command, scratch, passes)
    output_cost.compare_shards(command, scratch, passes)
    output_cost.compare_on_busy_cores(command, scratch, passes)


def measure_memory(data: Path, scratch: Path) -> None:
    runs = {
        "unshuffled": squad("unshuffled", data, scratch),
        "shuffled": squad("shuffled", data, scratch),
        "shuffled, --shuffle_memory=16": [*squad("shuffled", data, scratch), "--shuffle_memory=16"],
    }
    rows = []
    for name, command in runs.items():
        rows.append([name, f"{harness.peak_memory(command) / 1e6:.1f}"])
        (scratch / "train.tf_record").unlink()
    print(f"\n{data.stat().st_size / 1e6:.0f} MB in\n")
    print(harness.table(["", "peak memory, MB"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="?", type=Path, help="nested SQuAD JSON; by default, a made-up set"
    )
    parser.add_argument("--no-reference", action="store_true", help="leave out run_squad.py")
    parser.add_argument(
        "--no-memory", action="store_true", help="leave out peak memory, which needs 3 GB of tmpfs"
    )
    parser.add_argument("--passes", type=int, default=11)
    options = parser.parse_args()
    corpus = harness.default_corpus("english")
    print(harness.machine())
    with harness.scratch_folder() as name:
        scratch = Path(name)
        data = scratch / "data.json"

        def make_up(paragraphs: int | None) -> Path:
            return write_articles(itertools.islice(made_up_articles(corpus), paragraphs), data)

        if options.data:
            shutil.copyfile(options.data, data)
        else:
            make_up(DEV_SET_PARAGRAPHS)
        compare_with_cp(data, scratch, options.passes)
        if not options.no_reference:
            compare_with_reference(data, scratch, options.passes)
        if not options.data:
            compare_with_cp(make_up(10 * DEV_SET_PARAGRAPHS), scratch, options.passes)
        if not options.no_memory:
            measure_memory(make_up(None), scratch)


if __name__ == "__main__":
    main()
