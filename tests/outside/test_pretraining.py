"""`wordpiece pretrain` against create_pretraining_data.py, Beam against it, and its manual page."""

import gzip
import json
import math
import os
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf
from apache_beam.options.pipeline_options import PipelineOptions
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer
from wordpiece.beam import CountWords, DocumentsToExamples, WriteRecords

ROOT = Path(__file__).parents[2]
ONE_PROCESS = ["--runner=FnApiRunner"]  # DirectRunner would try to download another runner.
LETTERS = "abcdeÉé"
TOKENS = ["[UNK]", "[CLS]", "[PAD]", "[SEP]", "[MASK]", ",", "東", "ab", "##cd", "abc"]
TOKENS += [prefix + letter for letter in LETTERS for prefix in ("", "##")]
BLANK_LINES = ["", "", " ", "\r", "\t\u3000", "\x1c", "\n"]
ODD_LINES = ["\u200b", "\x07", "a\rb", "[SEP]", "a\u2028b", "x"]


def random_text(draw, documents):
    def word():
        return "".join(draw.choices(LETTERS + ",東", k=draw.randint(1, 6)))

    lines = []
    for _ in range(documents):
        for _ in range(draw.choice([1, 2, 5, 12])):
            words = (word() for _ in range(draw.choice([1, 2, 3, 8, 40])))
            lines.append(draw.choice(ODD_LINES) if draw.random() < 0.05 else " ".join(words))
        lines.append(draw.choice(BLANK_LINES))
    return draw.choice(["\n", "\r\n"]).join(["ab", "cd", *lines[: draw.choice([-1, None])]])


def write_corpus(folder, draw, documents):
    paths = [folder / f"{number}.txt" for number in range(draw.randint(2, 3))]
    for path in paths:
        # Only a blank line makes the script end a document with its file.
        ending = draw.choice(["", "\n"]) if path == paths[-1] else "\n\n"
        path.write_bytes((random_text(draw, documents) + ending).encode())
    (folder / "vocab").write_text("".join(f"{token}\n" for token in TOKENS), "utf-8")
    return paths


def read(*paths):
    payloads = tf.data.TFRecordDataset([str(path) for path in paths]).as_numpy_iterator()
    return [tf.train.Example.FromString(x).SerializeToString(deterministic=True) for x in payloads]


def spell(flags):
    return [f"--{name}={value}" for name, value in flags.items()]


def test_random_corpora_and_settings_give_the_records_of_the_script(wordpiece, tmp_path):
    lines, pairs = [], []
    for seed in range(40):
        draw, folder = random.Random(seed), tmp_path / str(seed)
        folder.mkdir()
        flags = {
            "input_file": ",".join(map(str, write_corpus(folder, draw, draw.choice([0, 1, 6])))),
            "vocab_file": folder / "vocab",
            "do_lower_case": draw.random() < 0.5,
            "do_whole_word_mask": draw.random() < 0.5,
            "max_seq_length": draw.choice([5, 6, 10, 30, 50, 67, 128, 200]),
            "max_predictions_per_seq": draw.choice([1, 3, 20, 300]),
            "masked_lm_prob": draw.choice([0, 0.15, 0.15, 0.5, 1]),
            "short_seq_prob": draw.choice([0, 0.1, 0.5, 1]),
            "dupe_factor": draw.randint(1, 3),
            "random_seed": draw.choice([0, seed, -seed, 2**32 + seed, 2**62]),
        }
        count = draw.randint(1, 3)
        ours, theirs = ([f"{folder}/{name}{i}" for i in range(count)] for name in ("our", "their"))
        wordpiece("pretrain", *spell(flags), f"--output_file={','.join(ours)}")
        lines.append([*spell(flags), f"--output_file={','.join(theirs)}"])
        pairs += zip(ours, theirs, strict=True)
    # It has a process of its own, because its flags clash with those of run_squad.py.
    script = [sys.executable, ROOT / "tests/reference/pretraining_script.py"]
    subprocess.run(script, input=json.dumps(lines), text=True, check=True)
    for our_file, their_file in pairs:
        assert read(our_file) == read(their_file), our_file


@pytest.mark.parametrize("group_size", [0.001, 0])
def test_beam_gives_the_records_of_the_groups(wordpiece, tmp_path, group_size):
    first, *_ = write_corpus(tmp_path, random.Random(1), 150)
    first.write_bytes(gzip.compress(first.read_text("utf-8").encode("utf-8-sig")))
    (tmp_path / "00.txt").touch()
    flags = {"group_size": group_size, "dupe_factor": 2, "do_whole_word_mask": True}
    flags |= {"input_file": f"{tmp_path}/*.txt", "names": "keras", "random_seed": 7}
    vocab = tmp_path / "vocab"
    wordpiece("pretrain", *spell(flags), f"--vocab_file={vocab}", f"--output_dir={tmp_path}")
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        records = pipeline | DocumentsToExamples(tokenizer=vocab, shares=3, **flags)
        _ = records | WriteRecords(f"{tmp_path}/beam")
    assert sorted(read(*tmp_path.glob("beam-0*"))) == sorted(read(tmp_path / "train.tf_record"))


def test_beam_refuses_bad_settings_before_the_launch(tmp_path):
    with pytest.raises(ValueError, match="dupe_factor"):
        DocumentsToExamples("text", dupe_factor=0)
    with pytest.raises(FileNotFoundError, match="no file matches"):
        _ = beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) | DocumentsToExamples(
            tmp_path / "*"
        )


@pytest.mark.parametrize("lower_case", [True, False])
def test_beam_counts_the_words_for_train(wordpiece, tmp_path, lower_case):
    text = random_text(random.Random(2), 100)
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        counts = pipeline | beam.Create(text.split("\n")) | CountWords(do_lower_case=lower_case)
        _ = counts | beam.io.WriteToText(f"{tmp_path}/counts", num_shards=2)
    normal = BertNormalizer(lowercase=lower_case, strip_accents=False).normalize_str(text)
    words = Counter(word for word, _ in BertPreTokenizer().pre_tokenize_str(normal))
    lines = [x for path in tmp_path.glob("counts-*") for x in path.read_text("utf-8").splitlines()]
    assert sorted(lines) == sorted(f"{word}\t{count}" for word, count in words.items())
    flags = ["--word_counts", "--vocab_size=200", f"--do_lower_case={lower_case}"]
    wordpiece("train", *flags, "counts-*", "--output_dir=.", cwd=tmp_path)
    assert len((tmp_path / "vocab.txt").read_text("utf-8").splitlines()) == 200


def test_the_page_goes_from_a_parquet_file_to_training_steps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(
        "PATH", str(Path(sys.executable).parent), prepend=os.pathsep
    )  # pip's command
    pages = [page.read_text("utf-8") for page in sorted((ROOT / "docs").glob("*.md"))]
    pq.write_table(pa.table({"text": pages}), "corpus.parquet")
    page = (ROOT / "docs/pretrain.md").read_text("utf-8").partition("\n## On Beam")[0]
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        if language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        else:
            exec(code, names)
    losses = names["losses"]
    assert losses[0] == pytest.approx(math.log(2000) + math.log(2), abs=0.5)  # That of guessing.
    assert losses[-1] < losses[0] - 0.5
    assert (names["batch"]["labels"] != -100).any()
