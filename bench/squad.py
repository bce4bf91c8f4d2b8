"""`wordpiece squad` against run_squad.py and against `cp` of its output, and its peak memory."""

from __future__ import annotations

import argparse
import json
import random
import shutil
from pathlib import Path
from typing import Any

import harness
import squad_reference
from harness import Command, Contender

Article = dict[str, Any]

MODES = {
    "shuffled": ["--train_file"],
    "shuffled, one thread": ["--threads=1", "--train_file"],  # As run_squad.py has.
    "unshuffled": ["--shuffle=false", "--train_file"],
    "evaluation": ["--predict_file"],
}


def made_up_articles() -> list[Article]:
    """English prose in the proportions of the SQuAD 2.0 dev set."""
    rng = random.Random(1)
    words = " ".join(harness.default_corpus("english").lines).split()
    paragraphs = []
    for start in range(0, 1200 * 130, 130):
        context = words[start : start + 130]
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
        paragraphs.append({"context": " ".join(context), "qas": questions})
    return [{"paragraphs": paragraphs}]


def write_copies(articles: list[Article], copies: int, path: Path) -> Path:
    text = json.dumps(articles)[1:-1]
    with path.open("w") as file:
        file.write('{"data": [' + text)
        for _ in range(copies - 1):
            file.write("," + text)
        file.write("]}")
    return path


def write_for_reference(articles: list[Article], path: Path) -> Path:
    """It needs is_impossible, and refuses a question with several answers."""
    articles = json.loads(json.dumps(articles))
    for article in articles:
        for paragraph in article["paragraphs"]:
            for question in paragraph["qas"]:
                question.setdefault("is_impossible", not question["answers"])
                del question["answers"][1:]
    return write_copies(articles, 1, path)


def squad(mode: str, data: Path, out: Path) -> Command:
    return [harness.wordpiece_command(), "squad", f"--output_dir={out}", *MODES[mode], data]


def into_empty_folder(name: str, command: Command, folder: Path) -> Contender:
    def empty_folder() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    return Contender(name, lambda _: harness.run(command), set_up=empty_folder)


def run_reference(data: Path, output: Path) -> None:
    examples = squad_reference.load().read_squad_examples(str(data), True)
    squad_reference.Reference().write(examples, True, output)


def race(data: Path, scratch: Path, reference_data: Path | None) -> None:
    harness.run(squad("shuffled", data, scratch / "first"))
    records, out = scratch / "first/train.tf_record", scratch / "out"
    theirs = scratch / "reference.tf_record"
    contenders = [into_empty_folder(f"wordpiece, {m}", squad(m, data, out), out) for m in MODES]
    contenders.insert(0, into_empty_folder("cp of the output", ["cp", records, out], out))
    if reference_data:
        name = "run_squad.py, shuffled, without its imports"
        work = Contender(
            name, lambda _: run_reference(reference_data, theirs), squad_reference.load, 1
        )
        contenders.append(work)
    timings = harness.race(contenders, passes=11)
    if reference_data and squad_reference.read_records(theirs) != squad_reference.read_records(
        records
    ):
        raise SystemExit("the records differ from those of run_squad.py")
    print(f"\n{data.stat().st_size / 1e6:.1f} MB in, {records.stat().st_size / 1e6:.1f} MB out\n")
    print(harness.timing_table(timings))
    if reference_data:
        on_all, on_one = (timings[-1].median / ours.median for ours in timings[1:3])
        print(f"\nSame records, {on_all:.0f} times as fast, or {on_one:.0f} times on one thread.")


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
        "--memory-input",
        type=int,
        default=1000,
        metavar="MB",
        help="the input's size for peak memory, or 0; it needs six times that on tmpfs",
    )
    options = parser.parse_args()
    articles = json.loads(options.data.read_bytes())["data"] if options.data else made_up_articles()
    print(harness.machine())
    with harness.scratch_folder() as name:
        scratch = Path(name)
        data = scratch / "data.json"
        once = (
            Path(shutil.copyfile(options.data, data))
            if options.data
            else write_copies(articles, 1, data)
        )
        plain = (
            None if options.no_reference else write_for_reference(articles, scratch / "plain.json")
        )
        race(once, scratch, plain)
        print("\nTen copies of the same text, whose words the cache has from the second on:")
        race(write_copies(articles, 10, data), scratch, None)
        if options.memory_input > 0:
            copies = 1 + options.memory_input * 10**7 // data.stat().st_size
            measure_memory(write_copies(articles, copies, data), scratch)


if __name__ == "__main__":
    main()
