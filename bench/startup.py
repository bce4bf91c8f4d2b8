"""A whole `wordpiece encode` process on one line, against `cat` on the same line."""

from pathlib import Path

from harness import Contender, machine, race, scratch_folder, timing_table, wordpiece_command

VOCABULARIES = ["bert-base-uncased", "bert-base-multilingual-cased"]


def main() -> None:
    with scratch_folder() as folder:
        path = Path(folder) / "line.txt"
        path.write_text("How long does a tokenizer take to start, before any work?\n")
        contenders = [Contender.of_command("cat", ["cat", path])]
        contenders += [
            Contender.of_command(name, [wordpiece_command(), "encode", f"--vocab={name}", path])
            for name in VOCABULARIES
        ]
        timings = race(contenders, passes=200)
    print(machine(), timing_table(timings), "", sep="\n")
    for timing in timings[1:]:
        print(f"{timing.name}: {(timing.median - timings[0].median) * 1e3:.2f} ms more than cat")


if __name__ == "__main__":
    main()
