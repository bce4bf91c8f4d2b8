"""Tables in memory, Parquet and Arrow, through the package and the command that pip installs."""

import datetime
import decimal
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
from importlib import import_module
from pathlib import Path

import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import wordpiece as wp

COMMAND = Path(sysconfig.get_path("scripts"), "wordpiece")
ROWS = [
    {"text": f"Déjà vu, for the {i}th time in a row" * (i % 5) if i % 7 else None, "label": i % 3}
    for i in range(9000)
]
QUESTIONS = [
    {
        "id": f"q{i}",
        "title": "Cafés",
        "context": f'The "café" {i // 3} lies in Paris.\n' * 40,
        "question": "Where is it?",
        "answers": {"text": ["Paris"], "answer_start": [21]}
        if i % 4
        else {"text": [], "answer_start": []},
    }
    for i in range(30)
]
TAGS = ["O", "B-PER", "I-PER", "B-ORG"]
SENTENCES = [
    {"tokens": ["Zoë", '"', "unaffable"][: 1 + i % 3], "ner_tags": [1, 0, 2][: 1 + i % 3]}
    for i in range(30)
]
SPANS = [
    {"text": "日 in São Paulo", "spans": [{"start": 5, "end": 14, "label": "LOC"}][: i % 2]}
    for i in range(1, 31)
]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line, status=0):
    result = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stderr
    return result


def save_json(rows, path="rows.jsonl"):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def records(convert, source, **flags):
    flags = {"format": "jsonl", "names": "bert", "quiet": True} | flags
    convert(train_file=source, output_dir="out", **flags)
    return [json.loads(line) for line in Path("out/train.jsonl").read_text().splitlines()]


def as_parquet(table):
    pq.write_table(table, "rows.parquet", row_group_size=len(table) // 3 + 1)
    return "rows.parquet"


def as_arrow(table, new):
    with new("rows.arrow", table.schema) as writer:
        writer.write_table(table, max_chunksize=len(table) // 4)
    return "rows.arrow"


FORMS = {
    "table": lambda table: table,
    "slices": lambda table: pa.concat_tables([table[:5], table[:0], table[5:]]),
    "reader": lambda table: table.to_reader(7),
    "list": lambda table: [table[:11], table[11:]],
    "pandas": lambda table: table.to_pandas(),
    "polars": pl.from_arrow,
    "dataset": lambda table: datasets.Dataset(table.take(list(range(len(table)))[::-1])).select(
        list(range(len(table)))[::-1]
    ),
    "parquet": as_parquet,
    "arrow_file": lambda table: as_arrow(table, pa.ipc.new_file),
    "arrow_stream": lambda table: as_arrow(table, pa.ipc.new_stream),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("convert", "rows", "flags"),
    [
        (wp.classify, ROWS, {"max_seq_length": 16}),
        (wp.squad, QUESTIONS, {"version_2_with_negative": True}),
        (wp.tag, SENTENCES, {}),
        (wp.tag, SPANS, {}),
    ],
)
def test_a_table_gives_the_records_of_json(convert, rows, flags, form):
    expected = records(convert, save_json(rows), **flags)
    assert len(expected) >= len(rows) * 0.5
    assert records(convert, FORMS[form](pa.Table.from_pylist(rows)), **flags) == expected


def test_every_type_is_spelled_as_in_json():
    columns = {
        "view": (pa.array(["a text of over twelve bytes"], pa.string_view()), None),
        "large": (pa.array(["é"], pa.large_string()), None),
        "bytes": (pa.array([b"abc"]), "abc"),
        "category": (pa.array(["x"]).dictionary_encode(), None),
        "small": (pa.array([-3], pa.int8()), "-3"),
        "hash": (pa.array([2**64 - 1], pa.uint64()), str(2**64 - 1)),
        "single": (pa.array([0.1], pa.float32()), "0.1"),
        "nan": (pa.array([float("nan")]), ""),
        "truth": (pa.array([False, True])[1:], "true"),
        "nothing": (pa.nulls(1), ""),
        "pair": (pa.array([[0, 0], [1, None]], pa.list_(pa.int16(), 2))[1:], "[1,null]"),
        "day": (pa.array([datetime.date(2020, 1, 2)]), "2020-01-02"),
        "price": (pa.array([decimal.Decimal("1.50")]), "1.50"),
    }
    table = pa.table({name: array for name, (array, _) in columns.items()})
    table = table.append_column("outer", pa.array([None, {"text": "hello", "label": 1}])[1:])
    flags = {"text": "outer.text", "label": "outer.label", "keep": list(columns)}
    (record,) = records(wp.classify, table, padding=False, **flags)
    assert record["input_ids"] == [101, 7592, 102]
    for name, (array, text) in columns.items():
        assert record[name] == (array[0].as_py() if text is None else text)


@pytest.mark.parametrize("is_file", [False, True])
def test_class_labels_keep_their_names_and_numbers(is_file):
    names = ["pos", "neg", "unseen"]
    kind = datasets.ClassLabel(names=names)
    features = {"text": datasets.Value("string"), "label": kind, "topics": [kind]}
    data = {"text": ["a", "b", "c"], "label": [1, 0, -1], "topics": [[0, 1], [], [1]]}
    source = datasets.Dataset.from_dict(data, datasets.Features(features))
    if is_file:
        source.to_parquet("rows.parquet")
        source = "rows.parquet"
    assert [row["label_ids"] for row in records(wp.classify, source)] == [1, 0]
    assert json.loads(Path("out/train.manifest.json").read_text())["labels"] == names
    sets = records(wp.classify, source, label="topics", multi_label=True)
    assert [row["label_ids"] for row in sets] == [[1, 1, 0], [0, 0, 0], [0, 1, 0]]


def tagged(names, rows):
    features = {
        "tokens": [datasets.Value("string")],
        "ner_tags": [datasets.ClassLabel(names=names)],
    }
    return datasets.Dataset.from_list(rows, datasets.Features(features))


@pytest.mark.parametrize("is_file", [False, True])
def test_lists_of_class_labels_are_tags_by_name(is_file):
    def label_ids(source, **flags):
        (record,) = records(wp.tag, source, padding=False, label_all_tokens=True, **flags)
        return record["label_ids"][1:-1]

    source = tagged(TAGS, [{"tokens": ["unaffable", "a", "b"], "ner_tags": [1, 0, 3]}])
    if is_file:
        source.to_parquet("rows.parquet")
        source = "rows.parquet"
    reordered = tagged(TAGS[::-1], [{"tokens": ["a", "b"], "ner_tags": [0, 3]}])
    assert label_ids(source, eval_file=reordered) == [1, 2, 2, 0, 3]
    assert json.loads(Path("out/train.manifest.json").read_text())["labels"] == TAGS
    assert json.loads(Path("out/eval.jsonl").read_text())["label_ids"] == [-1, 3, 0, -1]
    shutil.rmtree("out")  # Its eval split has the other order.
    assert label_ids(source, labels=TAGS[::-1]) == [2, 1, 1, 3, 0]


@pytest.mark.parametrize("flags", [{}, {"padding": False, "group_size": 0.001}, {"pack": True}])
def test_pretraining_records_in_parquet_are_those_of_jsonl(flags):
    Path("text").write_text("".join(f"Déjà vu, {i}.\n" + "\n" * (i % 9 == 0) for i in range(200)))
    flags = {**flags, "input_file": "text", "max_seq_length": 32, "quiet": True}
    wp.pretrain(format="jsonl", output_dir="out", **flags)
    expected = [json.loads(line) for line in Path("out/train.jsonl").read_text().splitlines()]
    assert len(expected) > 20
    wp.pretrain(format="parquet", output_file=["a.parquet", "b.parquet"], **flags)
    assert pq.read_table("a.parquet").to_pylist() == expected[::2]
    assert pq.read_table("b.parquet").to_pylist() == expected[1::2]


def test_pretrain_reads_documents_from_any_table():
    documents = [[f"Line {line} of {page}." for line in "abcdef"] for page in range(9)]
    Path("text").write_text("\n\n".join(map("\n".join, documents)))
    wp.pretrain(input_file="text", output_file="expected")
    table = pa.table({"body": [None, *map(" ".join, documents)]})
    for source in table, [table[:4], table[4:]], table.to_pandas(), as_parquet(table):
        wp.pretrain(input_file=source, text="body", output_file="found")
        assert Path("found").read_bytes() == Path("expected").read_bytes()
        with pytest.raises(ValueError, match="--text=COLUMN"):
            wp.pretrain(input_file=source, output_dir="out")


def test_stats_finds_the_columns_of_a_table_in_memory():
    assert wp.stats(pd.DataFrame(ROWS[:9])) == wp.stats(save_json(ROWS[:9]))
    questions = pa.Table.from_pylist(QUESTIONS)
    assert wp.stats(questions) == wp.stats(as_parquet(questions)) == wp.stats(save_json(QUESTIONS))


def test_commands_that_read_texts_take_tables():
    frame = pd.DataFrame({"body": ["hello world", "hello"]})
    frame.to_parquet("rows.parquet")
    assert command("encode --text=body rows.parquet").stdout == "101 7592 2088 102\n101 7592 102\n"
    wp.chunk(frame, text="body", output="chunks", quiet=True)
    assert len(Path("chunks").read_text().splitlines()) == 2
    with pytest.raises(ValueError, match="<table> is a Parquet or Arrow table"):
        wp.chunk(frame, output="chunks")


def strings(offsets, data):
    buffers = [None, pa.array(offsets, pa.int32()).buffers()[1], pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (pa.array([1, 2]), '"text" holds numbers, where texts are needed'),
        (pa.array([["a"], ["b"]]), 'row 1, column "text": .* found a list'),
        (pa.array([{"a": "b"}] * 2), "found a struct"),
        (pa.array([[("a", 1)]] * 2, pa.map_(pa.string(), pa.int8())), "type cannot be read"),
        (strings([0, 1, 3], b"ab\xff"), 'row 2, column "text": .* not UTF-8, at its byte 2'),
        (strings([0, 900, 3], b"abc"), "row 1, .* damaged"),
    ],
)
def test_a_bad_column_is_named(texts, message):
    with pytest.raises(ValueError, match=f"^<train_file>.*{message}"):
        records(wp.classify, pa.table({"text": texts, "label": [0, 1]}))


def test_a_bad_file_leaves_earlier_output_whole():
    table = pa.Table.from_pylist(ROWS)
    pq.write_table(table, "rows.parquet", row_group_size=3000, write_page_checksum=True)
    line = "classify --train_file=rows.parquet --format=parquet --output_dir=out --labels=0,1,2"
    command(line)
    earlier = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert 'no column "body"; the columns are "text"' in command(f"{line} --text=body", 1).stderr
    whole = Path("rows.parquet").read_bytes()
    page = pq.read_metadata("rows.parquet").row_group(2).column(0).data_page_offset
    for damaged in (whole[:-20], whole[: page + 300] + b"\xa5" * 50 + whole[page + 350 :]):
        Path("rows.parquet").write_bytes(damaged)
        (message,) = command(line, 1).stderr.splitlines()
        assert message.startswith("wordpiece: cannot read rows.parquet: ")
        assert "Traceback" not in message
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == earlier


@pytest.mark.parametrize("padding", [True, False])
@pytest.mark.parametrize(
    ("convert", "rows", "flags"),
    [
        (wp.classify, ROWS, {"keep": "text", "max_seq_length": 256}),
        (wp.squad, QUESTIONS, {"version_2_with_negative": True}),
        (wp.tag, SENTENCES, {}),
    ],
)
def test_datasets_loads_the_records_that_jsonl_has(convert, rows, flags, padding):
    flags = {**flags, "padding": padding, "names": "huggingface"}
    expected = records(convert, save_json(rows), **flags)
    flags |= {"train_file": "rows.jsonl", "format": "parquet", "quiet": True}
    convert(output_dir="one", threads=1, **flags)
    convert(output_dir="three", threads=3, **flags)
    assert Path("one/train.parquet").read_bytes() == Path("three/train.parquet").read_bytes()
    assert datasets.load_dataset("one", cache_dir="cache")["train"].to_list() == expected
    manifest = convert(output_dir="shards", num_shards=2, compression="gzip", **flags)["train"]
    for index, file in enumerate(manifest["files"]):
        path = Path("shards", file["name"])
        assert pq.read_table(path).to_pylist() == expected[index::2]
        assert pq.read_metadata(path).row_group(0).column(0).compression == "GZIP"
        assert (file["records"], file["size"]) == (len(expected[index::2]), path.stat().st_size)


def test_only_a_run_with_parquet_imports_the_package(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    line = f"classify --train_file={save_json(ROWS[:9])} --output_dir=out"
    assert "numpy" not in command(line).stderr
    imported = command(f"{line} --format=parquet").stderr
    assert "pyarrow" in imported
    assert "pandas" not in imported.replace("pandas_compat", "")


def test_without_pyarrow_polars_works_and_parquet_says_how():
    code = """
import sys
sys.modules["pyarrow"] = None
import polars, wordpiece
flags = {"train_file": polars.DataFrame({"text": ["a"], "label": [0]}), "output_dir": "out"}
print(wordpiece.classify(**flags)["train"]["inputs"])
wordpiece.classify(**flags, format="parquet")
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert result.stdout == b"['<train_file>']\n"
    assert result.stderr.endswith(b"pip install 'libwordpiece[arrow]'\n")


def test_the_c_program_says_how_to_get_parquet(wordpiece):
    as_parquet(pa.Table.from_pylist(ROWS))
    for flags in (["rows.parquet"], [save_json(ROWS), "--format=parquet"]):
        result = wordpiece("classify", "--output_dir=out", "--train_file", *flags, status=1)
        assert b"pip install 'libwordpiece[arrow]'" in result.stderr
    assert b"libwordpiece[arrow]" in wordpiece("inspect", "rows.parquet", status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE])
def test_the_command_dies_of_signals_as_the_c_program_does(number):
    line = [COMMAND, "encode", "--text=text", as_parquet(pa.Table.from_pylist(ROWS))]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(3) == b"101"
        if number == signal.SIGPIPE:
            process.stdout.close()
        else:
            os.kill(process.pid, number)
        assert process.wait() == -number
        assert b"Traceback" not in process.stderr.read()


def test_a_data_set_is_not_replaced_by_its_records():
    frame = pd.DataFrame(ROWS[:9])
    frame.to_parquet("train.parquet")
    with pytest.raises(ValueError, match=r"train\.parquet would be lost"):
        wp.classify(train_file=frame, format="parquet", output_dir=".")
    assert pd.read_parquet("train.parquet").equals(frame)
    for count in (9, 5):
        wp.classify(train_file=frame[:count], format="parquet", output_dir="out")
        assert pq.read_metadata("out/train.parquet").num_rows == count


def test_a_mixed_pandas_column_matters_only_if_it_is_used():
    frame = pd.DataFrame({"text": ["a", "b"], "label": [0, 1], "mixed": [1, "a"], "id": [7, 8]})
    assert [row["id"] for row in records(wp.classify, frame.set_index("id"), keep="id")] == [
        "7",
        "8",
    ]
    with pytest.raises(ValueError, match='"mixed": its type cannot be read'):
        records(wp.classify, frame, text="mixed")
    with pytest.raises(TypeError, match="one column"):
        records(wp.classify, frame["text"])


def test_natural_questions_come_as_a_table():
    span = {"start_token": 0, "end_token": 4}
    answer = {
        "long_answer": {**span, "candidate_index": 0},
        "short_answers": [{"start_token": 1, "end_token": 3}],
        "yes_no_answer": "NONE",
    }
    example = {
        "example_id": -(2**62),
        "question_text": "who",
        "document_text": "<P> red fox </P>",
        "long_answer_candidates": [{**span, "top_level": True}],
        "annotations": [answer],
    }
    (expected,) = records(wp.nq, save_json([example]))
    assert records(wp.nq, as_parquet(pa.Table.from_pylist([example]))) == [expected]


@pytest.mark.parametrize("is_file", [False, True])
def test_a_class_label_in_a_struct_keeps_its_names_and_its_null(is_file):
    names = ["pos", "neg", "unseen"]
    features = {
        "text": datasets.Value("string"),
        "meta": {"inner": {"label": datasets.ClassLabel(names=names)}},
    }
    rows = [{"text": "a", "meta": {"inner": {"label": label}}} for label in (1, 0, -1)]
    source = datasets.Dataset.from_list(rows, datasets.Features(features))
    if is_file:
        source.to_parquet("rows.parquet")
        source = "rows.parquet"
    found = records(wp.classify, source, label="meta.inner.label")
    assert [row["label_ids"] for row in found] == [1, 0]
    assert json.loads(Path("out/train.manifest.json").read_text())["labels"] == names


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize("value", [pd.Period("2020-01"), pd.Timedelta(days=1)])
def test_a_period_or_a_duration_is_never_kept_as_a_number(value, is_file):
    source = pd.DataFrame({"text": ["a", "b"], "label": [0, 1], "when": [value] * 2})
    if is_file:
        source.to_parquet("rows.parquet")
        source = "rows.parquet"
    assert len(records(wp.classify, source)) == 2
    with pytest.raises(ValueError, match='column "when": its type cannot be read; cast it'):
        records(wp.classify, source, keep=["when"])


def read_batches(path, columns):
    rows = import_module("wordpiece._parquet").read_file(path.encode(), columns)
    return pa.RecordBatchReader._import_from_c_capsule(rows.stream)


@pytest.mark.parametrize("layout", ["dictionary", "list", "prefixes"])
def test_repeated_texts_are_decoded_in_small_batches(layout):
    long = "word " * 20_000
    texts = [long] * 1000 if layout == "prefixes" else ["short"] * 5000 + [long] * 1000
    column = pa.array([[text] for text in texts] if layout == "list" else texts)
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pq.write_table(pa.table({"text": column}), "a", **(options if layout == "prefixes" else {}))
    sizes = [(len(batch), batch.nbytes) for batch in read_batches("a", [0])]
    assert sum(rows for rows, _ in sizes) == len(texts)
    assert max(size for _, size in sizes) < 33 << 20


@pytest.mark.parametrize("columns", [[1], [0, 1, 3], [1, 2]])
def test_categories_are_decoded_once_for_a_row_group(columns):
    names = [f"name {i}" for i in range(6000)]
    pairs = [{"a": i, "b": [name]} for i, name in enumerate(names)]
    arrays = [pairs, pa.array(names).dictionary_encode(), names, range(6000)]
    table = pa.table(list(map(pa.array, arrays)), names=["pair", "name", "name", "pair.a"])
    pq.write_table(table, "a", row_group_size=4000)
    batches = list(read_batches("a", columns))
    read = pa.Table.from_batches(batches)
    for position, column in enumerate(columns):
        assert read.column(position).to_pylist() == table.column(column).to_pylist()
    categories = read.column(columns.index(1)).chunks
    assert len({chunk.dictionary.buffers()[2].address for chunk in categories}) == 2


@pytest.mark.parametrize("shards", [{}, {"num_shards": 2}])
def test_inspect_reads_parquet_as_it_reads_jsonl(shards):
    flags = {"train_file": save_json(ROWS[:50]), "keep": ["text"], "max_seq_length": 16, **shards}
    reports = []
    for name in ("jsonl", "parquet"):
        wp.classify(format=name, output_dir=name, **flags)
        reports.append(json.loads(command(f"inspect --json --strict {name}/train.*").stdout))
        assert {file["manifest"] for file in reports[-1].pop("files")} == {"verified"}
    assert reports[0] == reports[1]
    assert "[CLS] de ##ja vu" in command("inspect --show=50 parquet").stdout
    path = min(Path("parquet").glob("*.parquet"))
    path.write_bytes(path.read_bytes()[:-9])
    assert path.name in command("inspect parquet", status=1).stderr


def test_a_parquet_file_that_changes_after_it_was_opened_is_an_error():
    as_parquet(pa.Table.from_pylist(ROWS))
    os.mkfifo("pipe")

    def change_the_first_table():
        with open("pipe", "w") as second_table:  # This waits until the first has been opened.
            as_parquet(pa.Table.from_pylist(ROWS[::-1]))
            second_table.write("text,label\na,0\n")

    threading.Thread(target=change_the_first_table, daemon=True).start()
    done = command("classify --train_file=rows.parquet --eval_file=pipe --output_dir=out", status=1)
    assert "rows.parquet changed while it was read" in done.stderr


@pytest.mark.parametrize("columns", [[0], [0, 1]])
def test_categories_are_read_in_large_batches(columns):
    from wordpiece._parquet import read_file

    texts = pa.array(map(str, range(5000)))
    path = as_parquet(pa.table({"text": texts.dictionary_encode(), "plain": texts}))
    stream = read_file(str(path).encode(), columns).stream
    batches = list(pa.RecordBatchReader._import_from_c_capsule(stream))
    assert len(batches) < 50
    assert pa.Table.from_batches(batches)["text"].to_pylist() == texts.to_pylist()
