"""For the converters: their time against `cp` of their output, with gzip, and on busy cores."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

import harness
from harness import Command, Contender


def into_empty_folder(name: str, command: Command, folder: Path) -> Contender:
    def empty_folder() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    return Contender(name, lambda _: harness.run(command), set_up=empty_folder)


def compare(command: Callable[[Path], Command], scratch: Path, passes: int) -> None:
    """`command` gives a command line that writes train.tf_record to a folder."""
    first, out = scratch / "first", scratch / "out"
    harness.run(command(first))
    records = first / "train.tf_record"
    rows = []
    for threads in (1, 2):
        plain_command = [*command(out), f"--threads={threads}"]
        contenders = [
            into_empty_folder("cp", ["cp", records, out], out),
            into_empty_folder("plain", plain_command, out),
            into_empty_folder("gzip", [*plain_command, "--compression=gzip"], out),
        ]
        with harness.pinned(threads):
            copy, plain, packed = timings = harness.race(contenders, passes)
        rows.append(
            [
                threads,
                *(harness.format_seconds(timing.median) for timing in timings),
                f"{max(timing.spread for timing in timings):.0%}",
                f"{harness.paired_ratio(plain, copy):.2f}",
                f"{harness.paired_ratio(packed, plain):.2f}",
            ]
        )
    plain_size, packed_size = (path.stat().st_size / 1e6 for path in (records, out / records.name))
    print(f"\n{plain_size:.1f} MB out, or {packed_size:.1f} MB with gzip\n")
    header = ["threads", "cp", "plain", "gzip", "widest spread", "plain / cp", "gzip / plain"]
    print(harness.table(header, rows))
    shutil.rmtree(first)
    shutil.rmtree(out)


def compare_shards(command: Callable[[Path], Command], scratch: Path, passes: int) -> None:
    first, out = scratch / "first", scratch / "out"
    flags = ["--num_shards=8", "--threads=2"]
    harness.run([*command(first), *flags])
    contenders = [
        into_empty_folder("cp", ["cp", *first.glob("train.tf_record-*"), out], out),
        into_empty_folder("shards", [*command(out), *flags], out),
    ]
    with harness.pinned(2):
        copy, shards = harness.race(contenders, passes)
    time, ratio = harness.format_seconds(shards.median), harness.paired_ratio(shards, copy)
    print(f"\n8 shards on two threads: {time}, or {ratio:.2f} times the time of cp")
    shutil.rmtree(first)
    shutil.rmtree(out)


def compare_on_busy_cores(command: Callable[[Path], Command], scratch: Path, passes: int) -> None:
    out = scratch / "out"
    flags = ("--threads=1", "--threads=2")
    contenders = [into_empty_folder(flag, [*command(out), flag], out) for flag in flags]
    with harness.pinned(2), harness.busy_cores():
        one, two = harness.race(contenders, passes)
    print(f"\nWith a busy process on each core\n\n{harness.timing_table([one, two])}")
    print(f"\npass by pass, two threads take {harness.paired_ratio(two, one):.2f} of the time")
    shutil.rmtree(out)
