"""The memory of `pretrain` and `train`. The records, tens of gigabytes, go to /dev/null."""

import json
import random
import subprocess

import pytest

MB = 10**6
# As in English prose, a token takes four to five bytes.
WORDS = ["the", "of", "a", "keeper", "lit", "lamp,", "unaffable", "water", "was", "in", "night"]


def peak_memory(wordpiece_path, folder, megabytes, *flags):
    draw = random.Random(1)
    lines = (
        " ".join(draw.choices(WORDS, k=draw.randint(5, 40))) + ".\n" + "\n" * (draw.random() < 0.05)
        for _ in range(10_000)
    )
    text = "".join(lines).encode()[:MB]
    if "--text=text" in flags:
        rows = (json.dumps({"text": each.title()}) for each in text.decode().split("\n\n"))
        text = "\n".join(rows).encode()
    (folder / "text").write_bytes(text)
    (folder / "records").symlink_to("/dev/null")
    command = [wordpiece_path, "pretrain", *["--input_file=text"] * megabytes, *flags]
    timer = ["time", "--format=%M", "--output=usage"]
    subprocess.run([*timer, *command, "--output_file=records"], cwd=folder, check=True)
    manifest = json.loads((folder / "about-records.manifest.json").read_text())
    assert len(text) >= MB and manifest["tokens"] > 200_000 * megabytes
    peak = int((folder / "usage").read_text()) * 1024
    print(f"\n{megabytes} MB {' '.join(flags)}: {peak / MB:.0f} MB")
    return peak


def test_the_defaults_take_at_most_six_times_the_input(wordpiece_path, tmp_path):
    assert peak_memory(wordpiece_path, tmp_path, 100) < 6 * 100 * MB


def test_groups_of_16_mb_keep_2_gb_under_300_mb(wordpiece_path, tmp_path):
    assert peak_memory(wordpiece_path, tmp_path, 2000, "--group_size=16", "--threads=8") < 300 * MB


def test_packing_2_gb_of_rows_takes_under_300_mb(wordpiece_path, tmp_path):
    flags = "--text=text", "--pack", "--threads=8"
    assert peak_memory(wordpiece_path, tmp_path, 2000, *flags) < 300 * MB


@pytest.mark.parametrize("mebibytes", [64, 256, 1024])
def test_train_stays_within_its_memory_on_words_that_never_repeat(
    wordpiece_path, tmp_path, mebibytes
):
    draw = random.Random(1)
    with (tmp_path / "text").open("w") as file:
        for _ in range(2000):
            file.write(draw.randbytes(60_000).hex(" ", 6) + "\n")
    flags = ["--vocab_size=30522", f"--memory={mebibytes}", "--threads=8", "--output_dir=vocab"]
    command = ["time", "--format=%M", "--output=usage", wordpiece_path, "train", "text", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    (tmp_path / "text").unlink()
    peak = int((tmp_path / "usage").read_text()) / 1024
    print(f"\n20 million words with --memory={mebibytes}: {peak:.0f} MiB")
    assert b"were forgotten" in done.stderr
    assert peak < mebibytes
