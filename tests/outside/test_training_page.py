"""Runs the snippets of docs/training.md as a reader would, in order and in one folder.

Its Parquet is in gzip, since Spark's Snappy does not load on a glibc system that also has musl.
"""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import datasets
import pandas as pd
import pytest
import tensorflow as tf
import transformers

ROOT = Path(__file__).parents[2]
EXPECTED = {(0, 5), (1, 7), (0, 9), (1, 6)}  # Each row's label and length.


def save_small_model(folder):
    """In a folder named as the page's model is, which is then loaded in place of that."""
    config = transformers.DistilBertConfig(dim=8, hidden_dim=8, n_heads=1, n_layers=1)
    transformers.DistilBertModel(config).save_pretrained(folder)
    vocab = ROOT / "vocab/bert-base-uncased.txt"
    transformers.DistilBertTokenizerFast(str(vocab)).save_pretrained(folder)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The names that the snippets define."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("page"))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setattr(datasets.config, "HF_DATASETS_CACHE", Path("cache").absolute())
        patch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
        save_small_model("distilbert/distilbert-base-uncased")
        names = {}
        text = (ROOT / "docs/training.md").read_text()
        for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
            if language == "sh":
                subprocess.run(["sh", "-ec", code], check=True)
            else:
                exec(code, names)
        yield names


def test_trainer_takes_a_step_on_unpadded_rows(page):
    rows = page["trainer"].train_dataset
    assert {(row["labels"], len(row["input_ids"])) for row in rows} == EXPECTED
    assert page["trainer"].state.global_step == 1
    assert page["model"].config.id2label == {0: "negative", 1: "positive"}


def test_each_task_goes_from_its_file_to_a_score(page):
    output = page["trainer"].predict(page["trainer"].train_dataset)
    accuracy = (output.predictions.argmax(-1) == output.label_ids).mean()
    assert page["class_scores"]["accuracy"] == pytest.approx(100 * accuracy)
    assert page["tag_scores"]["support"] == 2
    assert page["qa_scores"]["total"] == 1 and "missing" not in page["qa_scores"]


def test_tensorflow_gives_no_weight_to_rows_that_fill_a_batch(page):
    ((features, labels, _),) = page["dataset"].as_numpy_iterator()
    assert features["input_word_ids"].shape == (4, 128)
    assert set(zip(labels, features["input_mask"].sum(axis=1), strict=True)) == EXPECTED
    flags = {"text": "review", "label": "sentiment", "pad_to_batch": 6, "output_dir": "padded"}
    page["wordpiece"].classify(eval_file="reviews.parquet", **flags)
    (batch,) = tf.data.TFRecordDataset("padded/eval.tf_record").batch(6)
    assert page["parse"](batch)[2].numpy().tolist() == [1, 1, 1, 1, 0, 0]


def test_pytorch_gives_distilbert_only_what_it_takes(page):
    batch = page["batch"]
    assert batch["input_ids"].shape == (4, 128)
    lengths = batch["attention_mask"].sum(dim=1).tolist()
    assert set(zip(batch["labels"].tolist(), lengths, strict=True)) == EXPECTED
    assert page["loss"].isfinite()


def test_polars_and_spark_give_the_ids_of_transformers(page):
    expected = page["tokenizer"](list(page["reviews"]))["input_ids"]
    assert page["frame"]["input_ids"].to_list() == expected
    assert [ids.tolist() for ids in pd.read_parquet("tokenized")["input_ids"]] == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16"),
        lambda frame, path: frame.to_csv(path, sep=";", decimal=","),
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
