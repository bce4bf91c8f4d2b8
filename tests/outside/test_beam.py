"""wordpiece.beam gives the command's records."""

import csv
import gzip
import json
import random
import subprocess
import sys
from types import SimpleNamespace
from typing import Any

import apache_beam as beam
import numpy as np
import pytest
import tensorflow as tf
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to
from wordpiece.beam import RowsToExamples, SquadToExamples, TextsToExamples, WriteRecords, _files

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


def run_module(folder, *arguments):
    command = [sys.executable, "-m", "wordpiece.beam", *arguments, f"--output={folder}/x.tf_record"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def run_transform(folder, elements, transform, runner=ONE_PROCESS):
    with beam.Pipeline(options=PipelineOptions(runner)) as pipeline:
        records = pipeline | beam.Create(elements) | transform
        _ = records | beam.io.WriteToTFRecord(f"{folder}/x.tf_record")
    return read(folder)


def test_squad_on_two_processes(wordpiece, paragraphs, tmp_path):
    data = tmp_path / "train.json.gz"
    data.write_bytes(gzip.compress(json.dumps({"data": [{"paragraphs": paragraphs}]}).encode()))
    flags = ["--max_seq_length=128", "--doc_stride=32", "--vocab_file=bert-base-cased"]
    wordpiece("squad", f"--train_file={data}", f"--output_dir={tmp_path}/command", *flags)
    counters = run_module(tmp_path / "beam", "squad", f"--input={data}", *flags, *TWO_PROCESSES)

    records, unique_ids = read(tmp_path / "beam")
    assert records == read(tmp_path / "command")[0]
    assert len(set(unique_ids)) == len(records) and max(unique_ids) < 2**31
    assert len(list((tmp_path / "beam").iterdir())) == 2  # A shard from each worker.
    assert (counters["examples"], counters["records"]) == (600, len(records))
    for line in (tmp_path / "command/train.report.jsonl").read_text().splitlines():
        assert counters[json.loads(line)["reason"]] > 0


def test_unique_ids_with_equal_paragraphs_and_repeated_bundles(paragraphs, tmp_path):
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


def test_a_full_lane_fails(paragraphs, tmp_path):
    with pytest.raises(Exception, match="raise ids_per_lane"):
        run_transform(tmp_path, paragraphs, SquadToExamples(lanes=2, ids_per_lane=10))


def test_bad_json_is_quoted(paragraphs, tmp_path):
    lines = [*map(json.dumps, paragraphs[:9]), '{"context": "unclosed']
    with pytest.raises(Exception, match=r"in the element .*unclosed"):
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


def test_a_table(wordpiece, tmp_path):
    draw = random.Random(2)
    table = tmp_path / "table.csv"
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        rows = [
            [sentence(draw, 30) + "\nend", sentence(draw, 30), draw.choice(["yes", "no"])]
            for _ in range(1500)
        ]
        csv.writer(file).writerows([["a", "b", "verdict"], *rows, ["x", "", "no"], ["x", "y", ""]])
    flags = ["--text=a", "--text_pair=b", "--label=verdict", "--labels=yes,no"]
    flags += ["--max_seq_length=48", "--names=huggingface"]
    wordpiece("classify", f"--train_file={table}", f"--output_dir={tmp_path}/command", *flags)
    counters = run_module(tmp_path / "beam", "rows", f"--input={table}", *flags, *ONE_PROCESS)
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


def test_texts(wordpiece, tmp_path):
    texts = [sentence(random.Random(seed), 200) for seed in range(100)]
    table = tmp_path / "rows.jsonl"
    table.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    wordpiece("classify", f"--predict_file={table}", f"--output_dir={tmp_path}/command")
    assert run_transform(tmp_path / "beam", texts, TextsToExamples()) == read(tmp_path / "command")


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"body": "a"}, {}, "no column 'text'"),
        ({"text": "a", "y": "maybe"}, {"label": "y", "labels": ["no", "yes"]}, "not 'maybe'"),
        ({"text": "a", "y": 0.5}, {"label": "y"}, "0.5 is no int"),
        ({"text": "a", "y": "1_0"}, {"label": "y"}, "'1_0' is no int"),
        ({"text": "a", "y": "1_0"}, {"label": "y", "label_type": float}, "'1_0' is no float"),
        ({"text": "a", "y": "1,500"}, {"label": "y", "label_type": float}, "'1,500' is no float"),
        ({"text": "a", "n": 1.5}, {"doc_stride": 8, "example_id": "n"}, "1.5 is no whole number"),
        ({"text": "a", "y": 1e300}, {"label": "y", "label_type": float}, "is no float"),
        ({"text": b"caf\xe9"}, {}, "byte 3 of .* is not UTF-8"),
        ("a text", {"text": 0}, "use TextsToExamples"),
    ],
)
def test_a_bad_row_fails(tmp_path, row, options, message):
    with pytest.raises(Exception, match=message):
        run_transform(tmp_path, [row], RowsToExamples(**options))


def test_bad_files_are_refused(tmp_path):
    source = tmp_path / "latin-1.txt"
    source.write_bytes(b"caf\xe9 au lait\n")
    with pytest.raises(AssertionError, match=r"latin-1\.txt, line 1, column 4: this is not UTF-8"):
        run_module(tmp_path, "texts", f"--input={source}", *ONE_PROCESS)
    flags = [f"--input={source}", "--encoding=windows-1252", *ONE_PROCESS]
    assert run_module(tmp_path, "texts", *flags)["records"] == 1
    with pytest.raises(AssertionError, match=r"no file matches absent\.csv"):
        run_module(tmp_path, "rows", "--input=absent.csv", *ONE_PROCESS)


def elements_of(reader, path, content, encoding=None):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    match = SimpleNamespace(path=str(path), size_in_bytes=path.stat().st_size)
    elements = [each for part in reader.parts(match, encoding) for each in reader.elements(part)]
    return [getattr(each, "value", each) for each in elements]


@pytest.mark.parametrize("codec", ["mac_roman", "utf_8_sig", "utf_16_le", "unicode_escape"])
def test_encoding_takes_pythons_codecs_as_in_the_first_release(tmp_path, codec):
    content = "café\n".encode(codec)
    assert elements_of(_files.Texts(), tmp_path / "t.txt", content, codec) == ["café"]


LABELLED = _files.Rows("text", None, ["label"])
UNLABELLED = _files.Rows("text", None, [])
ROWS = [{"text": 'café, "x"', "label": "1"}, {"text": "b", "label": "0"}]
CSV = 'text,label\n"café, ""x""",1\nb,0\n'
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *[("t.csv", CSV.encode(code)) for code in ("utf-8-sig", "utf-16", "utf-32")],
        *[("t.csv", CSV.replace("\n", end)) for end in ("\r\n", "\r")],
        ("t.csv", CSV.replace("1\n", "1\r").replace("label\n", "label\r\n")),
        ("t.csv", gzip.compress(CSV.encode())),
        ("t.csv", f"Reviews,\n,\n{CSV},\n\n"),
        ("t.csv", 'sep=;\n Text ;LABEL;\n"café, ""x""";1;\n Text ;LABEL;\nb;0\n'),
        ("t.tsv", 'text\tlabel\ncafé, "x"\t1\nb\t0\n'),
        ("t.tsv", '\ttext\tlabel\n0\t"café, ""x"""\t1\n1\tb\t0\n'),
        ("t.txt", 'text\tlabel\r\n"café, ""x"""\t1\r\nb\t0\r\n'.encode("utf-16")),
        ("t.jsonl", JSON_LINES.encode("utf-16")),
        ("t.csv", 'text, label\n "café, ""x""",1\nb,0\n'),
        ("t.csv", '\ufefftext,label\n"café, ""x""",1\n\ufefftext,label\nb,0\n'),
        ("t.jsonl", "".join(f"\ufeff{json.dumps(row)}\n" for row in ROWS)),
        ("t.json", JSON_LINES),
        ("t.json", json.dumps(ROWS, indent=1)),
    ],
    ids=lambda value: value if str(value).startswith("t.") else "",
)
def test_rows_as_programs_save_them(tmp_path, name, content):
    assert elements_of(LABELLED, tmp_path / name, content) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", CSV.encode("cp1252"), "t.csv, line 2, column 5: this is not UTF-8"),
        ("t.csv", "text,label\na,1\n".encode("utf-16-le"), "t.csv starts with NUL bytes"),
        ("t.csv", b"\xef\xbb\xbf" + CSV.encode("cp1252"), "line 2, column 5: this is not UTF-8"),
        ("t.csv", CSV.encode("utf-16") + b"\0\xdc", "line 4, column 1: this is not UTF-16LE"),
        ("t.csv", CSV + '"open,1\nc,0\n', "t.csv, line 4, column 1: this quote is not closed"),
        (
            "t.csv",
            CSV + "a,b,1\n",
            "t.csv, line 4, column 1: this row has 3 fields, but the header has 2",
        ),
        ("t.csv", f"{CSV}a,b,1\n".replace("\n", "\r\n"), "t.csv, line 4, column 1: this row"),
        ("t.csv", "text,text,label\n", 't.csv, line 1: 2 columns are named "text"'),
        ("t.csv", "body,label\n", 't.csv, line 1: there is no column "text"'),
        ("t.jsonl", JSON_LINES + '{"text"}', "t.jsonl, line 3, column 8: expected"),
        (
            "t.jsonl.gz",
            gzip.compress(JSON_LINES.encode(), mtime=0)[:-12],
            "t.jsonl.gz: .* cut short",
        ),
    ],
    ids=lambda value: value if str(value).startswith("t.") else "",
)
def test_a_bad_file_is_named_with_the_place(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        elements_of(LABELLED, tmp_path / name, content)


def test_one_column_may_hold_commas(wordpiece, tmp_path):
    table = tmp_path / "t.csv"
    assert elements_of(UNLABELLED, table, "text\nHello, world\n") == [{"text": "Hello, world"}]
    wordpiece("classify", f"--predict_file={table}", f"--output_dir={tmp_path}/command")
    run_module(tmp_path / "beam", "rows", f"--input={table}", *ONE_PROCESS)
    assert read(tmp_path / "beam") == read(tmp_path / "command")


def test_the_flags_of_tables_and_labels_are_the_commands(wordpiece, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("'it\\'s, b','x,y'\na,b,c\nb,[]\nc,z\nd,\"y\"\n".replace('"y"', "['y']"))
    flags = ["--header=false", "--text=1", "--label=2", "--quote_char='", "--escape_char=\\"]
    flags += ["--multi_label", "--labels=y,x", "--bad_rows=skip", "--names=keras"]
    wordpiece("classify", f"--train_file={table}", f"--output_dir={tmp_path}/command", *flags)
    counts = run_module(tmp_path / "beam", "rows", f"--input={table}", *flags, *ONE_PROCESS)
    assert counts == {"examples": 5, "records": 3, "ragged_row": 1, "unlisted_label": 1}
    assert read(tmp_path / "beam") == read(tmp_path / "command")


def test_keys_may_be_nested_late_or_absent(tmp_path, monkeypatch):
    reader = _files.Rows("text", "more", ["y.z"])
    content = '{"text": "a", "y": {"z": [1]}}\n' * 4000 + '{"more": "b"}\n'
    found = elements_of(reader, tmp_path / "t.jsonl", content)
    assert found[-2:] == [
        {"text": "a", "more": "", "y.z": ["1"]},
        {"text": "", "more": "b", "y.z": ""},
    ]
    monkeypatch.setattr(_files, "_PART_BYTES", 7)
    found = elements_of(LABELLED, tmp_path / "t.jsonl", JSON_LINES + '{"text": "c"}\n')
    assert found == [*ROWS, {"text": "c", "label": ""}]


def test_doubtful_columns_and_bytes_are_logged(tmp_path, caplog):
    elements_of(_files.Rows(None, None, []), tmp_path / "t.csv", "text,text_b\na,b\n")
    elements_of(_files.Rows("1", None, []), tmp_path / "t.csv", "Where is it?\nIt is here.\n")
    elements_of(_files.Texts(), tmp_path / "t.txt", "a\0b\n" + "c\n" * 9)
    for message in ("text_b", "--header=false", "NUL bytes"):
        assert message in caplog.text
    with pytest.raises(ValueError, match="compressed with zstd"):
        elements_of(_files.Texts(), tmp_path / "t.txt", b"\x28\xb5\x2f\xfd\0\0")


def test_a_stray_quote_leaves_the_others_in_force(tmp_path):
    found = elements_of(LABELLED, tmp_path / "t.csv", CSV + 'a 5" disk,1\n')
    assert found == [*ROWS, {"text": 'a 5" disk', "label": "1"}]


def test_json_labels_may_be_booleans_and_other_keys_anything(tmp_path):
    content = '{"text": 1.50, "label": true}\n{"text": null, "label": false}'
    expected = [{"text": "1.50", "label": True}, {"text": "", "label": False}]
    assert elements_of(LABELLED, tmp_path / "t.jsonl", content) == expected
    content = '{"text": "a", "label": [1, 2]}'
    assert elements_of(UNLABELLED, tmp_path / "t.jsonl", content) == [{"text": "a"}]


def test_labels_in_any_spelling(tmp_path):
    def records(name, labels, label_type):
        rows = [{"text": "a", "y": label} for label in labels]
        return run_transform(
            tmp_path / name, rows, RowsToExamples(label="y", label_type=label_type)
        )

    wide = 2**40
    assert records("a", [" +1 ", "2.0", str(-wide)], int) == records("b", [1, 2, -wide], int)
    assert records("c", ["1", ".5", "2,5", "1e3"], float) == records("d", [1, 0.5, 2.5, 1e3], float)


@pytest.mark.parametrize("encoding", ["latin-1", "mac_roman", "utf_16_le", "utf-8-sig"])
def test_encoding_takes_pythons_names(tmp_path, encoding):
    encoded = CSV.encode(encoding)
    for content in (encoded, gzip.compress(encoded), CSV.encode("utf-16")):  # A BOM overrules it.
        assert elements_of(LABELLED, tmp_path / "t.csv", content, encoding) == ROWS


def test_text_in_another_encoding_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"t\.txt, line 2: this is not ascii"):
        elements_of(_files.Texts(), tmp_path / "t.txt", "a\né\n", "ascii")
    with pytest.raises(ValueError, match=r"t\.txt has zero bytes"):
        elements_of(_files.Texts(), tmp_path / "t.txt", "a\nb\n".encode("utf-16-le"))


def test_an_empty_file_and_a_row_of_totals_get_warnings(tmp_path, caplog):
    for content in ("", CSV + "Total,1\n"):
        elements_of(LABELLED, tmp_path / "t.csv", content)
    assert (
        "t.csv is empty" in caplog.text and "line 4: the last row looks like a total" in caplog.text
    )


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("part_bytes", [1, 7, 64, 10**6])
def test_each_line_is_in_one_part(tmp_path, monkeypatch, end, part_bytes):
    monkeypatch.setattr(_files, "_PART_BYTES", part_bytes)
    texts = [sentence(random.Random(seed), 5) for seed in range(20)]
    assert elements_of(_files.Texts(), tmp_path / "t.txt", end.join(["", *texts])) == texts
    rows = [{"text": text} for text in texts]
    content = end.join(map(json.dumps, rows))
    assert elements_of(UNLABELLED, tmp_path / "t.json", content) == rows


def test_paragraphs_in_any_layout(paragraphs, tmp_path):
    some = paragraphs[:3]
    document = {"data": [{"paragraphs": some}]}
    layouts = [json.dumps(document), json.dumps(document, indent=1), json.dumps(some)]
    for content in [*layouts, "\n".join(map(json.dumps, some))]:
        for name in ("t.json", "t.txt"):
            found = elements_of(_files.Paragraphs(), tmp_path / name, content.encode("utf-16"))
            assert list(map(json.loads, found)) == some


def test_a_bad_element_is_named_with_its_place(paragraphs, tmp_path):
    (tmp_path / "t.csv").write_text("text,y\na,1.0\nb,maybe\n")
    with pytest.raises(AssertionError, match=r"t\.csv, line 3: the label 'maybe'"):
        run_module(tmp_path, "rows", f"--input={tmp_path}/t.csv", "--label=y", *ONE_PROCESS)
    (tmp_path / "t.jsonl").write_text(json.dumps(paragraphs[1]) + '\n{"a": 1}')
    with pytest.raises(AssertionError, match=r"t\.jsonl, line 2, column 1: this is not SQuAD"):
        run_module(tmp_path, "squad", f"--input={tmp_path}/t.jsonl", *ONE_PROCESS)


def test_a_mistyped_flag_is_refused(tmp_path):
    with pytest.raises(AssertionError, match="unknown flags: max_seq_len"):
        run_module(tmp_path, "texts", "--input=absent", "--max_seq_len=9", *ONE_PROCESS)


def test_bad_settings_fail_before_the_launch():
    with pytest.raises(ValueError, match="max_seq_length"):
        SquadToExamples(max_seq_length=32)
    with pytest.raises(ValueError, match="max_seq_length"):
        TextsToExamples(max_seq_length=2)
    with pytest.raises(ValueError, match="too large for unique_ids"):
        SquadToExamples(ids_per_lane=2**62)
    with pytest.raises(ValueError, match="start of a file name"):
        WriteRecords("out/")
    with pytest.raises(ValueError, match="none is inferred"):
        RowsToExamples(labels=["bad", "good"])
