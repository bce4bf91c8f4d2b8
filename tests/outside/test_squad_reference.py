"""`wordpiece squad` against run_squad.py, and its files in TensorFlow."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import squad_reference as oracle

SAMPLE = Path(__file__).parents[2] / "examples/squad-sample.json"
WORDS = [
    *["the", "a", "a", "Japanese", "(1895-1943).", "unaffable", "a-a-a-b", "don't", "1,204"] * 3,
    *["Zürich", "e\u0301te\u0301", "ΟΔΟΣ", "南京和南京", "한국어", "🎈", "[SEP]", "x" * 201, "İz"],
    *["\u200b", "\x00", "\u0301", "a\u00adb", "\ufffd", "\x1c", "\u0085"],  # They make no token.
]
SPACES = [*" " * 12, "", "  ", "\n", "\r\n", "\t", "\u202f", "\u00a0", "\u3000", "\u2028", "\x0b"]


def random_text(rng, most_words):
    words = rng.choices(WORDS, k=rng.randint(0, most_words))
    return rng.choice(["", "", " "]) + "".join(word + rng.choice(SPACES) for word in words)


def random_answer(rng, context):
    start = rng.randint(0, rng.choice([2, len(context), len(context)]))
    text = context[start : start + rng.choice([0, 1, 2, 4, 9, 20, 60, 200])]
    start += rng.choice([0, 0, 0, 0, 0, -1, 1, 3, -len(context), -2 * len(context), len(context)])
    return {"text": rng.choice([text] * 6 + [text.lower(), f" {text}"]), "answer_start": start}


def random_paragraph(rng):
    context = random_text(rng, rng.choice([1, 4, 30, 90]))
    questions = []
    for _ in range(rng.randint(0, 8)):
        impossible = rng.random() < 0.15
        answers = [] if impossible else [random_answer(rng, context)]
        question = {"id": str(rng.random()), "question": random_text(rng, 9)}
        questions.append({**question, "is_impossible": impossible, "answers": answers})
    return {"context": context, "qas": questions}


def write_squad(path, paragraphs):
    path.write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    return path


def surviving_examples(reference, paragraphs, scratch):
    """Gives the reference one question at a time, so that a crash loses only that one."""
    examples = []
    for paragraph in paragraphs:
        for question in paragraph["qas"]:
            write_squad(scratch, [{**paragraph, "qas": [question]}])
            try:
                read = oracle.load().read_squad_examples(str(scratch), True)
                reference.convert(read, True, lambda _: None)
            except IndexError:
                continue
            examples += read
    return examples


@pytest.mark.parametrize(
    "settings",
    [
        ("bert-base-uncased", 48, 7, 12),
        ("bert-base-uncased", 16, 100, 12),
        ("bert-base-cased", 384, 128, 64),
        ("bert-base-multilingual-cased", 100, 33, 3),
    ],
)
def test_random_files_give_the_records_of_the_reference(wordpiece, tmp_path, settings):
    rng = random.Random(str(settings))
    paragraphs = [random_paragraph(rng) for _ in range(150)]
    data = write_squad(tmp_path / "data.json", paragraphs)
    names = ["vocab", "max_seq_length", "doc_stride", "max_query_length"]
    flags = [f"--{name}={value}" for name, value in zip(names, settings, strict=True)]
    wordpiece(
        "squad",
        "--align=reference",
        *flags,
        "--train_file",
        data,
        "--predict_file",
        data,
        "--output_dir",
        tmp_path,
    )

    reference = oracle.Reference(*settings)
    splits = {
        "train": surviving_examples(reference, paragraphs, tmp_path / "one.json"),
        "eval": oracle.load().read_squad_examples(str(data), False),
    }
    assert 200 < len(splits["train"]) < len(splits["eval"])
    for split, examples in splits.items():
        reference.write(examples, split == "train", tmp_path / "expected")
        ours = oracle.read_records(tmp_path / f"{split}.tf_record")
        assert ours == oracle.read_records(tmp_path / "expected")


def test_tf_data_reads_the_records_with_the_spec_of_the_trainer(wordpiece, tmp_path):
    import tensorflow as tf

    wordpiece("squad", "--train_file", SAMPLE, "--output_dir", tmp_path)
    spec = {
        **dict.fromkeys(["input_ids", "input_mask", "segment_ids"], (384,)),
        **dict.fromkeys(["unique_ids", "start_positions", "end_positions"], ()),
    }
    spec = {name: tf.io.FixedLenFeature(shape, tf.int64) for name, shape in spec.items()}
    dataset = tf.data.TFRecordDataset(str(tmp_path / "train.tf_record"))
    rows = list(dataset.map(lambda x: tf.io.parse_single_example(x, spec)).as_numpy_iterator())
    assert [row["unique_ids"] for row in rows] == list(range(10**9, 10**9 + 6))
    tokens = oracle.Reference().tokenizer.convert_ids_to_tokens
    spans = (row["input_ids"][row["start_positions"] : row["end_positions"] + 1] for row in rows)
    assert {"granite", "1874", "25 minutes", "[CLS]"} < {" ".join(tokens(ids)) for ids in spans}


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """Its records are many slices, and more than TensorFlow's input buffer even when compressed."""
    rng = random.Random(5)
    paragraphs = [random_paragraph(rng) for _ in range(2500)]
    return write_squad(tmp_path_factory.mktemp("large") / "data.json", paragraphs)


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
@pytest.mark.parametrize("shards", [[], ["--num_shards=1"], ["--num_shards=7"]])
@pytest.mark.parametrize("split", ["train", "eval"])
def test_tensorflow_and_numpy_find_the_same_values(
    wordpiece, large_file, tmp_path, compression, shards, split
):
    import tensorflow as tf

    flags = ["squad", f"--{'train' if split == 'train' else 'predict'}_file={large_file}"]
    flags += ["--pad_to_batch=64", "--max_seq_length=128"]
    wordpiece(*flags, "--format=npy", "--output_dir", tmp_path / "npy")
    wordpiece(*flags, *shards, f"--compression={compression}", "--output_dir", tmp_path)
    manifest = json.loads((tmp_path / f"{split}.manifest.json").read_text())
    spec = {
        name: tf.io.FixedLenFeature(f["shape"], f["dtype"])
        for name, f in manifest["features"].items()
    }
    paths = sorted(tmp_path.glob(f"{split}.tf_record*"))
    assert [path.name for path in paths] == [file["name"] for file in manifest["files"]]
    assert sum(file["records"] for file in manifest["files"]) == manifest["records"]
    for shard, (path, file) in enumerate(zip(paths, manifest["files"], strict=True)):
        dataset = tf.data.TFRecordDataset(str(path), compression.upper().replace("NONE", ""))
        [records] = dataset.batch(manifest["records"] + 1)
        assert len(records) == file["records"]
        for name, values in tf.io.parse_example(records, spec).items():
            mapped = np.load(tmp_path / f"npy/{split}.{name}.npy", mmap_mode="r")
            assert np.array_equal(values, mapped[shard :: len(paths)])
