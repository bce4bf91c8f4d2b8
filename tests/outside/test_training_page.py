"""Runs the snippets of docs/training.md as a reader would, in order and in one folder."""

import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "docs/training.md"


def test_the_page_goes_from_a_csv_to_batches(wordpiece_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(wordpiece_path.parent), prepend=os.pathsep)
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), re.M | re.S):
        if language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        else:
            exec(code, names)

    expected = {(0, 5), (1, 7), (0, 9), (1, 6)}  # Each row's label and length.
    ((features, labels),) = names["dataset"].as_numpy_iterator()
    assert features["input_word_ids"].shape == (4, 128)
    assert set(zip(labels, features["input_mask"].sum(axis=1), strict=True)) == expected
    (batch,) = names["loader"]
    assert batch["input_ids"].shape == (4, 128)
    lengths = batch["attention_mask"].sum(dim=1).tolist()
    assert set(zip(batch["labels"].tolist(), lengths, strict=True)) == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16"),
        lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
        lambda frame, path: frame.to_csv(path, compression="gzip", encoding="utf-8-sig"),
        lambda frame, path: frame.to_json(path, orient="records"),
        lambda frame, path: frame.to_json(path, orient="records", lines=True, force_ascii=False),
    ],
)
def test_whatever_pandas_saves_gives_the_same_records(wordpiece, tmp_path, save):
    frame = pd.DataFrame(
        {"text": ['"Déjà" vu; a/b', "two\r\nlines,\t€", "x"], "score": [0.5, 4, None]}
    )
    frame.to_csv(tmp_path / "clean", index=False)
    save(frame, tmp_path / "saved")
    flags = [f"--train_file={tmp_path}/clean", f"--eval_file={tmp_path}/saved"]
    result = wordpiece("classify", *flags, f"--output_dir={tmp_path}")
    assert b"eval: 3 rows, 2 records" in result.stderr
    assert (tmp_path / "eval.tf_record").read_bytes() == (tmp_path / "train.tf_record").read_bytes()
