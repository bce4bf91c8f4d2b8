"""wordpiece.beam gives the command's records."""

import csv
import gzip
import json
import random
import sys
from collections import namedtuple
from pathlib import Path
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf
import wordpiece as package
from apache_beam.io.localfilesystem import LocalFileSystem
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to
from wordpiece.beam import (
    FilesToExamples,
    RowsToExamples,
    SquadToExamples,
    TextsToExamples,
    WriteRecords,
)
from wordpiece.beam.__main__ import main

# DirectRunner would try to download another runner.
ONE_PROCESS = ["--runner=FnApiRunner"]
TWO_PROCESSES = [*ONE_PROCESS, "--direct_running_mode=multi_processing", "--direct_num_workers=2"]
WORDS = ["the", "Foxes,", "ran", '"unaffable"', "naïve", "東京", "1851", "of", "a", "lighthouse."]


def sentence(draw, most):
    return " ".join(draw.choices(WORDS, k=draw.randint(1, most)))


@pytest.fixture(scope="module")
def paragraphs():
    draw = random.Random(1)
    made = []
    for number in range(300):
        before = sentence(draw, 150) + " "
        answer = {"text": "Ada Marsh" if number else "absent", "answer_start": len(before)}
        qas = [
            {"id": f"{number}a", "question": sentence(draw, 9), "answers": [answer]},
            {"id": f"{number}b", "question": "Why?", "answers": [], "is_impossible": True},
        ]
        made.append({"context": f"{before}Ada Marsh {sentence(draw, 50)}", "qas": qas})
    return made


def read(folder):
    """The records of all shards without their unique_ids, sorted, and those ids."""
    records, unique_ids = [], []
    shards = [str(path) for path in folder.glob("*.tf_record*") if path.is_file()]
    for payload in tf.data.TFRecordDataset(shards):
        example = tf.train.Example.FromString(payload.numpy())
        if "unique_ids" in example.features.feature:
            unique_ids += example.features.feature["unique_ids"].int64_list.value
            del example.features.feature["unique_ids"]
        records.append(example.SerializeToString(deterministic=True))
    assert records
    return sorted(records), unique_ids


@pytest.fixture
def run_module(monkeypatch, capsys):
    def run(folder, *arguments, split="x"):
        output = f"--output={folder}/{split}.tf_record"
        monkeypatch.setattr(sys, "argv", ["beam", *arguments, output, *ONE_PROCESS])
        main()
        return json.loads(capsys.readouterr().out.splitlines()[-1])

    return run


def features(folder, name):
    examples = map(tf.train.Example.FromString, read(folder)[0])
    return sorted(each.features.feature[name].int64_list.value[0] for each in examples)


def without_example_ids(folder):
    examples = [tf.train.Example.FromString(record) for record in read(folder)[0]]
    for example in examples:
        example.features.feature.pop("example_id", None)
    return sorted(example.SerializeToString(deterministic=True) for example in examples)


def run_transform(folder, elements, transform, runner=ONE_PROCESS):
    with beam.Pipeline(options=PipelineOptions(runner)) as pipeline:
        records = pipeline | beam.Create(elements) | transform
        _ = records | beam.io.WriteToTFRecord(f"{folder}/x.tf_record")
    return read(folder)


def test_every_task_gives_the_commands_records_on_two_workers(wordpiece, paragraphs, tmp_path):
    draw = random.Random(4)
    data = tmp_path / "data"
    for name in ("squad", "rows/a", "rows/b"):
        (data / name).mkdir(parents=True)
    for number in range(2):
        document = json.dumps({"data": [{"paragraphs": paragraphs[number::2]}]})
        (data / f"squad/{number}.json.gz").write_bytes(gzip.compress(document.encode()))
    texts = [sentence(draw, 60) for _ in range(800)]
    for name, label in (("a", "yes"), ("b", "no")):  # Neither file has both.
        table = pa.table({"text": texts, "label": [label] * len(texts)})
        pq.write_table(table, data / f"rows/{name}/part.parquet", row_group_size=100)
    tagged = ("".join(f"{w} {draw.choice(['O', 'B-X'])}\n" for w in x.split()) for x in texts)
    (data / "tags.conll").write_text("\n".join(tagged))
    lines = (text + "\n" * (1 + (i % 5 == 0)) for i, text in enumerate(texts))
    (data / "corpus.txt").write_text("".join(lines))
    (data / "large.txt").write_text((data / "corpus.txt").read_text() * 7)
    documents = [". ".join(map(str.title, texts[at : at + 8])) for at in range(0, 800, 8)]
    pq.write_table(pa.table({"body": documents}), data / "corpus.parquet", row_group_size=30)
    (data / "paragraphs.txt").write_text("\n\n".join(documents))
    groups = {"group_size": 0.02, "dupe_factor": 1}
    short = {"max_seq_length": 48}
    runs = {
        "squad": {"train_file": data / "squad", "max_seq_length": 128, "doc_stride": 32},
        "squad one file": {"predict_file": data / "squad/0.json.gz"},
        "classify": {"train_file": f"{data}/rows/**/*.parquet", "doc_stride": 30, **short},
        "tag": {"train_file": data / "tags.conll", **short},
        "pretrain": {"input_file": data / "corpus.txt", **groups},
        "pretrain rows": {"input_file": data / "corpus.parquet", "text": "body", **groups},
        "pretrain split": {
            "input_file": data / "paragraphs.txt",
            "split_sentences": True,
            **groups,
        },
        "pretrain packed": {"input_file": data / "large.txt", "pack": True},
    }
    converters, splits = {}, {}
    with beam.Pipeline(options=PipelineOptions(TWO_PROCESSES)) as pipeline:
        for name, flags in runs.items():
            command, folder = name.split()[0], tmp_path / name
            (splits[name],) = getattr(package, command)(
                **flags, vocab_file="bert-base-cased", output_dir=folder / "command", quiet=True
            )
            converters[name] = FilesToExamples(command, "bert-base-cased", **flags)
            prefix = folder / f"beam/{splits[name]}.tf_record"
            write = WriteRecords(prefix, made_by=converters[name])
            _ = pipeline | name >> converters[name] | f"Write {name}" >> write
    for name, split in splits.items():
        ours, commands = tmp_path / name / "beam", tmp_path / name / "command"
        records, unique_ids = read(ours)
        assert records == read(commands)[0], name
        assert len(set(unique_ids)) == len(unique_ids) and max(unique_ids, default=0) < 2**31
        shards = list(ours.glob("*.tf_record*"))
        assert len(shards) == 2, name  # One from each worker.
        wordpiece("inspect", "--strict", *shards)
        found, expected = (
            json.loads((each / f"{split}.manifest.json").read_text()) for each in (ours, commands)
        )
        for key in found.keys() - {"command", "settings", "files"}:
            assert found[key] == expected[key], (name, key)
        assert {"examples", "records", "tokens", "reasons", "features"} <= found.keys()


def test_the_tasks_for_pretraining_read_a_table(run_module, tmp_path):
    path = tmp_path / "corpus.parquet"
    pq.write_table(pa.table({"body": ["The fox ran. It was late. All slept."] * 20}), path)
    flags = ["--text=body", "--split_sentences", "--dupe_factor=2"]
    package.pretrain(input_file=path, text="body", dupe_factor=2, output_dir=tmp_path / "command")
    run_module(tmp_path / "beam", "pretrain", f"--input={path}", *flags)
    assert read(tmp_path / "beam") == read(tmp_path / "command")
    assert run_module(tmp_path, "words", f"--input={path}", "--text=body")["words"] == 20 * 11


def test_shares_by_file_must_choose_alike(wordpiece, run_module, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nfine,good\npoor,bad\n")
    (tmp_path / "b.csv").write_text("text,label\nwell,good\nso so,fair\n")
    flags = ["rows", f"--input={tmp_path}/*.csv", "--by_file", "--shares=3"]
    with pytest.raises(Exception, match="labels depend on the rows"):
        run_module(tmp_path / "beam", *flags)
    assert not list(tmp_path.glob("beam/x*"))
    with pytest.raises(Exception, match="example_id counts the rows of all files"):
        run_module(tmp_path / "beam", *flags, split="predict")
    run_module(tmp_path / "beam", *flags, "--labels", "bad,fair,good")
    wordpiece("classify", f"--train_file={tmp_path}/*.csv", f"--output_dir={tmp_path}/command")
    assert read(tmp_path / "beam") == read(tmp_path / "command")


def test_unique_ids_with_equal_paragraphs_and_repeated_bundles(paragraphs, tmp_path):
    # Questions to predict may repeat only if they have no id.
    paragraphs = [
        each | {"qas": [{"question": qa["question"]} for qa in each["qas"]]} for each in paragraphs
    ]
    transform = SquadToExamples(is_training=False, lanes=7)
    repeating = [*ONE_PROCESS, "--direct_runner_bundle_repeat=2"]
    records, unique_ids = run_transform(tmp_path / "a", paragraphs * 2, transform, repeating)
    assert len(set(unique_ids)) == len(records) >= 1200
    assert sorted(unique_ids) == sorted(run_transform(tmp_path / "b", paragraphs * 2, transform)[1])


@pytest.mark.parametrize("count", [0, 1, 32, 1000])
def test_our_sink_writes_the_bytes_that_beams_does(tmp_path, count):
    draw = random.Random(count)
    payloads = [draw.randbytes(draw.choice([0, 1, 200, 5000])) for _ in range(count)]
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        records = pipeline | beam.Create(payloads, reshuffle=False)
        _ = records | WriteRecords(f"{tmp_path}/ours")
        _ = records | "Shards" >> WriteRecords(f"{tmp_path}/shard", num_shards=3)
        _ = records | beam.io.WriteToTFRecord(f"{tmp_path}/beams")
    ours, beams = (tmp_path / f"{name}-00000-of-00001" for name in ("ours", "beams"))
    assert ours.read_bytes() == beams.read_bytes()
    shards = [f"{tmp_path}/shard-0000{number}-of-00003" for number in range(3)]
    assert sorted(each.numpy() for each in tf.data.TFRecordDataset(shards)) == sorted(payloads)


@pytest.mark.parametrize("flags", [[], ["--runtime_type_check"]])
def test_other_steps_can_follow(paragraphs, flags):
    def same(record: bytes) -> bytes:
        assert isinstance(record, bytes)
        return record

    with beam.Pipeline(options=PipelineOptions([*ONE_PROCESS, *flags])) as pipeline:
        texts = pipeline | "Texts" >> beam.Create(["a", "b", "c"])
        questions = pipeline | beam.Create(paragraphs[1:3])
        singly = texts | TextsToExamples() | beam.Map(same)
        records = (singly, questions | SquadToExamples(max_seq_length=512)) | beam.Flatten()
        assert_that(records | beam.Reshuffle() | beam.combiners.Count.Globally(), equal_to([7]))


def test_our_sink_takes_only_bytes(tmp_path):
    with (
        pytest.raises(Exception, match="expected bytes, str found"),
        beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline,
    ):
        _ = pipeline | beam.Create(["text"]) | WriteRecords(f"{tmp_path}/x")


def test_the_english_default_is_judged_on_all_the_text():
    def convert(contexts):
        with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
            rows = [{"context": context, "qas": [{"question": "Why?"}]} for context in contexts]
            _ = pipeline | beam.Create(rows) | SquadToExamples(is_training=False)

    convert(["the fox " * 5000, "unaffable " * 1000])
    with pytest.raises(Exception, match="the default vocabulary is English"):
        convert(["unaffable " * words for words in range(100, 112)])


def test_a_full_lane_fails(paragraphs, tmp_path):
    with pytest.raises(Exception, match="raise ids_per_lane"):
        run_transform(tmp_path, paragraphs, SquadToExamples(lanes=2, ids_per_lane=10))


def test_bad_json_is_quoted(paragraphs, tmp_path):
    lines = [*map(json.dumps, paragraphs[:9]), '{"context": "unclosed']
    with pytest.raises(Exception, match=r"the element .*unclosed"):
        run_transform(tmp_path, lines, SquadToExamples(lanes=1))


def test_flat_rows_in_any_form(tmp_path):
    answers = {"text": ["b"], "answer_start": [4]}
    row = {"id": "1", "context": "a é b c", "question": "q", "answers": answers}
    arrays = row | {"answers": {name: np.array(each) for name, each in answers.items()}}
    forms = [row, arrays, beam.Row(**row), json.dumps(row, ensure_ascii=False)]
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        rows = pipeline | beam.Create([0]) | beam.FlatMap(lambda _: forms).with_output_types(Any)
        _ = rows | SquadToExamples() | WriteRecords(tmp_path / "x.tf_record")
    records = read(tmp_path)[0]
    assert records == records[:1] * len(forms)


def test_a_table(wordpiece, run_module, tmp_path):
    draw = random.Random(2)
    table = tmp_path / "table.csv"
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        rows = [
            [sentence(draw, 30) + "\nend", sentence(draw, 30), draw.choice(["yes", "no"])]
            for _ in range(1500)
        ]
        csv.writer(file).writerows([["a", "b", "verdict"], *rows, ["x", "", "no"], ["x", "y", ""]])
    flags = ["--text=a", "--text_pair=b", "--label=verdict"]
    flags += ["--max_seq_length=48", "--names=huggingface"]
    wordpiece("classify", f"--train_file={table}", f"--output_dir={tmp_path}/command", *flags)
    counters = run_module(tmp_path / "beam", "rows", f"--input={table}", *flags, "--shares=3")
    assert read(tmp_path / "beam") == read(tmp_path / "command")
    assert counters.pop("truncated") > 0
    assert counters == {"examples": 1502, "records": 1501, "no_label": 1, "empty_text": 1}


def test_float_vectors_and_windows(wordpiece, tmp_path):
    draw = random.Random(3)
    rows = [{"n": n, "text": sentence(draw, 99), "x": draw.random(), "y": 2} for n in range(50)]
    table = tmp_path / "rows.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = ["--label=x,y", "--max_seq_length=32", "--doc_stride=16"]
    wordpiece("classify", f"--train_file={table}", f"--output_dir={tmp_path}/command", *flags)
    transform = RowsToExamples(
        label=["x", "y"], label_type=float, max_seq_length=32, doc_stride=16, example_id="n"
    )
    found = run_transform(tmp_path / "beam", [beam.Row(**row) for row in rows], transform)
    assert found == read(tmp_path / "command")


def test_texts_to_predict_carry_an_id(wordpiece, run_module, tmp_path):
    texts = [sentence(random.Random(seed), 60) for seed in range(100)]
    table = tmp_path / "rows.jsonl"
    table.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    wordpiece("classify", f"--predict_file={table}", f"--output_dir={tmp_path}/command")
    expected = without_example_ids(tmp_path / "command")

    pairs = list(enumerate(texts, 2**40))
    run_transform(tmp_path / "pairs", pairs, TextsToExamples())
    assert features(tmp_path / "pairs", "example_id") == [number for number, _ in pairs]
    run_transform(tmp_path / "alone", texts, TextsToExamples())
    assert len(set(features(tmp_path / "alone", "example_id"))) == len(set(texts))
    (tmp_path / "t.txt").write_text("\n".join(texts), "utf-16")
    run_module(tmp_path / "file", "texts", f"--input={tmp_path}/t.txt")
    assert features(tmp_path / "file", "example_id") == list(range(100))
    for name in ("pairs", "alone", "file"):
        assert without_example_ids(tmp_path / name) == expected


def test_ids_stay_with_their_rows(tmp_path):
    rows = [("a", 1, 10), ("", 2, 20), (None, None, 30), ("c", 4, 40, b"\xff"), ("\u200b", 5, 50)]
    transform = RowsToExamples(text=0, label=1, example_id=2, doc_stride=8)
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        made = pipeline | beam.Create([0]) | beam.FlatMap(lambda _: rows).with_output_types(Any)
        _ = made | transform | WriteRecords(tmp_path / "x.tf_record")
    examples = (tf.train.Example.FromString(each).features.feature for each in read(tmp_path)[0])
    found = {
        x["label_ids"].int64_list.value[0]: x["example_id"].int64_list.value[0] for x in examples
    }
    assert found == {1: 10, 2: 20, 4: 40, 5: 50}


@pytest.mark.parametrize(
    "rows",
    [
        [*[("a", 1)] * 10, ("b", 10)],
        [("a", 1), ("b", 1), ("", 2)],
        [("a", 0), ("b", 1), ("Total", 4)],
    ],
)
def test_no_element_is_taken_for_a_row_of_totals(tmp_path, rows):
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        in_order = pipeline | beam.Create([0]) | beam.FlatMap(lambda _: rows)
        _ = in_order | RowsToExamples(text=0, label=1) | WriteRecords(tmp_path / "x.tf_record")
    assert features(tmp_path, "label_ids") == [label for _, label in rows]


@pytest.mark.parametrize("other", [{"score": 3}, {"score": 0.5}, {"category": "a"}, {"label": 1}])
def test_no_column_is_taken_for_the_label_of_rows_to_predict(tmp_path, other):
    transform = RowsToExamples(label=None, example_id="n")
    run_transform(tmp_path, [{"n": 0, "text": "a"} | other], transform)
    assert features(tmp_path, "label_ids") == [-1]


Review = namedtuple("Review", ["review", "stars"])


@pytest.mark.parametrize("kind", [Review, beam.Row])
@pytest.mark.parametrize("columns", [{"text": 0, "label": 1}, {"text": "review", "label": "stars"}])
def test_named_columns_go_by_number_too(tmp_path, kind, columns):
    run_transform(tmp_path, [kind(review="A fine film.", stars=4)], RowsToExamples(**columns))
    assert features(tmp_path, "label_ids") == [4]


def test_a_batch_without_a_label_is_like_any_other(tmp_path, monkeypatch):
    model = tmp_path / "model"
    model.mkdir()
    (model / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n")
    (model / "config.json").write_text(json.dumps({"id2label": {"0": "bad", "1": "good"}}))
    monkeypatch.setattr("wordpiece.beam._elements.BYTES_A_BATCH", 1)
    rows = [{"text": "a", "label": label} for label in (None, 1, "NA")]
    transform = RowsToExamples(model)
    with beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline:
        records = pipeline | beam.Create(rows) | transform
        _ = records | WriteRecords(tmp_path / "train.tf_record", made_by=transform)
    assert features(tmp_path, "label_ids") == [1]
    manifest = json.loads((tmp_path / "train.manifest.json").read_text())
    assert (manifest["labels"], manifest["reasons"]) == (None, {"no_label": 2})
    assert "label_order_given" not in manifest["settings"]


def test_a_batch_without_records_may_have_any_features(tmp_path, monkeypatch):
    monkeypatch.setattr("wordpiece.beam._elements.BYTES_A_BATCH", 1)
    transform = RowsToExamples(text=0, label=[1, 2], names="huggingface")
    assert len(run_transform(tmp_path, [("a", 0, 1), ("b", None, None)], transform)[0]) == 1


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"text": "a"}, {}, 'no column "label"'),
        (("a", 7), {"text": 0, "label": 2}, 'no column "2"'),
        (
            {"text": "a", "label": "so"},
            {"labels": ["no", "yes"]},
            'element {"text.*"so" is unknown',
        ),
        ({"text": "a", "label": "yes"}, {}, "labels depend on the rows"),
        ({"text": "a", "label": 0.5}, {}, "features depend on the rows"),
        ({"text": "a", "n": 1.5}, {"label": None, "example_id": "n"}, "is no whole number"),
        ({"text": b"caf\xe9", "label": 1}, {}, "not UTF-8"),
        ("a text", {"text": 0}, "use TextsToExamples"),
    ],
)
def test_a_bad_row_fails(tmp_path, row, options, message):
    with pytest.raises(Exception, match=message):
        run_transform(tmp_path, [row], RowsToExamples(**options))


def test_bad_files_are_refused(run_module, tmp_path):
    table = tmp_path / "t.csv"
    table.write_bytes(b"text,label\ncaf\xe9,0\ntea,1\n")
    with pytest.raises(Exception, match=r"t\.csv, line 2.*--encoding"):
        run_module(tmp_path, "rows", f"--input={table}")
    assert run_module(tmp_path, "rows", f"--input={table}", "--encoding=cp1252")["records"] == 2
    earlier = read(tmp_path)
    table.write_text("text,label\na,\n")
    with pytest.raises(Exception, match=r"no record came of 1 examples.*no_label"):
        run_module(tmp_path, "rows", f"--input={table}", "--labels=no,yes")
    table.write_text("text\nIt is here.\n")
    with pytest.raises(Exception, match="--label"):
        run_module(tmp_path, "rows", f"--input={table}")
    assert read(tmp_path) == earlier
    with pytest.raises(SystemExit, match=r"absent\.csv"):
        run_module(tmp_path, "rows", "--input=absent.csv")


class OtherFileSystem(LocalFileSystem):
    """Stands for one that only Beam has."""

    @classmethod
    def scheme(cls):
        return "other"

    def match(self, patterns, limits=None):
        results = super().match([each.removeprefix("other://") for each in patterns], limits)
        for match in results[0].metadata_list:
            match.path = f"other://{match.path}"
        return results

    def split(self, path):
        return super().split(path.removeprefix("other://"))

    def open(self, path, *arguments):
        return super().open(path.removeprefix("other://"), *arguments)


def test_input_from_another_of_beams_file_systems(run_module, tmp_path):
    (tmp_path / "t.txt.gz").write_bytes(gzip.compress(b"a fine film\na poor one\n"))
    assert run_module(tmp_path, "texts", f"--input=other://{tmp_path}/*.gz")["records"] == 2


def test_a_failing_step_ends_the_command(tmp_path):
    def fail(_):
        raise RuntimeError("a later step")

    Path(tmp_path, "t.csv").write_text("text,label\n" + "a fine film,1\na poor one,0\n" * 20000)
    with (
        pytest.raises(Exception, match="a later step"),
        beam.Pipeline(options=PipelineOptions(ONE_PROCESS)) as pipeline,
    ):
        _ = pipeline | FilesToExamples("classify", train_file=tmp_path / "t.csv") | beam.Map(fail)


def test_the_flags_of_tables_and_labels_are_the_commands(wordpiece, run_module, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("'it\\'s, b','x,y'\na,b,c\nb,[]\nc,z\nd,\"y\"\n".replace('"y"', "['y']"))
    flags = ["--header=false", "--text=1", "--label=2", "--quote_char='", "--escape_char=\\"]
    flags += ["--multi_label", "--labels=y,x", "--bad_rows=skip", "--names=keras"]
    wordpiece("classify", f"--train_file={table}", f"--output_dir={tmp_path}/command", *flags)
    counts = run_module(tmp_path / "beam", "rows", f"--input={table}", *flags)
    assert counts == {"examples": 5, "records": 3, "ragged_row": 1, "unlisted_label": 1}
    assert read(tmp_path / "beam") == read(tmp_path / "command")


def test_a_mistyped_flag_is_refused(run_module, tmp_path, capsys):
    with pytest.raises(SystemExit):
        run_module(tmp_path, "texts", "--input=absent", "--max_seq_len=9")
    assert "unknown flags: max_seq_len" in capsys.readouterr().err


def test_bad_settings_fail_before_the_launch():
    with pytest.raises(ValueError, match="max_seq_length"):
        SquadToExamples(max_seq_length=32, max_query_length=64)
    with pytest.raises(ValueError, match="max_seq_length"):
        TextsToExamples(max_seq_length=2)
    with pytest.raises(ValueError, match="too large for unique_ids"):
        SquadToExamples(ids_per_lane=2**62)
    with pytest.raises(ValueError, match="start of a file name"):
        WriteRecords("out/")
    with pytest.raises(ValueError, match="name their ids: example_id or keep"):
        RowsToExamples(label=None)
    with pytest.raises(ValueError, match="did you mean --max_seq_length"):
        FilesToExamples("tag", train_file="t.conll", max_seq_lenght=9)
    with pytest.raises(ValueError, match="does not take format"):
        FilesToExamples("tag", train_file="t.conll", format="npy")
