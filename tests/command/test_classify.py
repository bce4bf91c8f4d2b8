"""`wordpiece classify`: tables as people save them, labels, windows, and bad input."""

import csv
import gzip
import io
import json
import os
import threading

import numpy as np
import pytest

CLS, SEP = 101, 102
A, B, C = 1037, 1038, 1039  # The words "a", "b" and "c".

ROWS = [
    ("A café, at last", "good"),
    ('She said "no"; twice', "bad"),
    ("Two\nlines", "good"),
    ("It costs 5 €", "so-so"),
]


def table(rows=ROWS, header=("text", "label"), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


CLEAN = table()
OBJECTS = [{"label": label, "more": [{}], "text": text} for text, label in ROWS]


class Run:
    """Converts tables given by content, as in `Run(...)(train="text,label\\n...")`."""

    def __init__(self, wordpiece, folder):
        self.wordpiece = wordpiece
        self.folder = folder
        self.out = folder / "out"

    def __call__(self, *flags, status=0, stdin=b"", **splits):
        for split, content in splits.items():
            path = self.folder / f"{split}.txt"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            flags += (f"--{split}_file={path}",)
        fixed = ["--format=jsonl", "--names=bert", "--model=bert-base-uncased"]
        command = ["classify", *fixed, f"--output_dir={self.out}", *flags]
        self.messages = self.wordpiece(*command, status=status, stdin=stdin).stderr.decode()
        return self

    def lines(self, name):
        return [json.loads(line) for line in (self.out / name).read_bytes().splitlines()]

    def records(self, split="train"):
        return self.lines(f"{split}.jsonl")

    def feature(self, name, split="train"):
        return [record[name] for record in self.records(split)]

    def ids(self):
        return [record["input_ids"][: sum(record["input_mask"])] for record in self.records()]

    def manifest(self, split="train"):
        return json.loads((self.out / f"{split}.manifest.json").read_bytes())


@pytest.fixture
def run(wordpiece, tmp_path):
    return Run(wordpiece, tmp_path)


@pytest.fixture(scope="module")
def clean_records(wordpiece, tmp_path_factory):
    return Run(wordpiece, tmp_path_factory.mktemp("clean"))(train=CLEAN).records()


def test_a_record_has_the_features_of_run_classifier(run):
    assert run("--max_seq_length=7", train="sentence1,sentence2,label\na b,c,3\n").records() == [
        {
            "input_ids": [CLS, A, B, SEP, C, SEP, 0],
            "input_mask": [1, 1, 1, 1, 1, 1, 0],
            "segment_ids": [0, 0, 0, 0, 1, 1, 0],
            "label_ids": 3,
            "is_real_example": 1,
        }
    ]


SAVED_AS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": table(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": table(delimiter=";"),
    "separator line": "sep=;\n" + table(delimiter=";"),
    "tabs from pandas": table(
        [(i, *row) for i, row in enumerate(ROWS)], ("", "text", "label"), delimiter="\t"
    ),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "blank rows": "\n" + CLEAN.replace("good\n", "good\n\n,\n \n"),
    "title": "My reviews\n\n" + CLEAN,
    "title with a comma": 'Reviews, "final"\n' + CLEAN,
    "padded title": "Reviews;\n;\n" + table(delimiter=";"),
    "padded rows": table([(*row, "", "") for row in ROWS]),
    "header in capitals": table(header=(" TEXT ", "Label ")),
    "spaces around labels": table([(text, f" {label} ") for text, label in ROWS]),
    "joined files": table(ROWS[:2]) + table(ROWS[2:]),
    "json lines": json_lines(OBJECTS).replace("\n", "\r\n\n"),
    "json array": json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "lone surrogate": json_lines(OBJECTS).replace("last", "la\\ud83dst"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_saved_table_gives_the_clean_records(run, clean_records, form):
    assert run(train=SAVED_AS[form]).records() == clean_records


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("blank rows", "blank rows left out: 6"),
        ("title", "rows above the header left out: 1"),
        ("joined files", "repeats of the header left out: 1"),
        ("lone surrogate", "lone surrogate escapes dropped: 1"),
    ],
)
def test_what_was_forgiven_is_told(run, form, message):
    assert message in run(train=SAVED_AS[form]).messages


def test_a_pipe_is_read_like_a_file(run, clean_records):
    assert run("--train_file=-", stdin=SAVED_AS["gzip"]).records() == clean_records


def test_another_encoding_must_be_named(run):
    text = "text,label\n" + "Это очень хороший фильм,1\n" * 3 + "Нет,0\n"
    expected = run(train=text).records()
    assert "line 2, column 1" in run(train=text.encode("cp1251"), status=1).messages
    assert "--encoding" in run.messages
    assert run("--encoding=cp1251", train=text.encode("cp1251")).records() == expected
    assert "klingon" in run("--encoding=klingon", train=text, status=2).messages


def test_a_late_invalid_byte_is_an_error(run):
    content = b"text,label\n" + b"b,x\n" * 50000 + b"a \xe9,x\n"
    assert "line 50002, column 3: the byte 0xE9" in run(train=content, status=1).messages


def test_a_quoted_field_may_be_megabytes_long(run):
    rows = [("a\n" * 5_000_000, 1), ("b", 0)]
    assert run("--max_seq_length=3", train=table(rows)).ids() == [[CLS, A, SEP], [CLS, B, SEP]]


def test_unbalanced_quotes_between_tabs_are_text(run):
    quote = 1000
    rows = 'label\ttext\n0\t"a\n1\tb"\n' + "0\tc\n" * 50000 + '1\ta"b\n'
    ids = run("--max_seq_length=5", train=rows).ids()
    assert ids[:2] == [[CLS, quote, A, SEP], [CLS, B, quote, SEP]]
    assert run("--max_seq_length=5", "--quoting=csv", train=rows).ids()[0][1] == A
    assert run("--quoting=none", train='text,label\n"a",1\n').ids() == [[CLS, quote, A, quote, SEP]]


def test_columns_by_number(run):
    rows = "x\t1\ta, b\ny\t0\tc\n"
    assert run("--header=false", "--text=3", "--label=2", train=rows).feature("label_ids") == [1, 0]
    assert run("--text=1", "--label=2", train="Title\nfoo;bar\nc;7\n").ids() == [[CLS, C, SEP]]
    assert run("--text=0", "--label=1", train="0,1\nc,7\n").feature("label_ids") == [7]


def test_one_column_keeps_its_commas(run):
    (record,) = run("--max_seq_length=5", predict="text\na, b\n").records("predict")
    assert record["input_ids"] == [CLS, A, 1010, B, SEP]


def test_the_summary_gives_the_range_of_integers(run):
    assert "integers from 1 to 5" in run(train="text,label\na,5\nb,1\n").messages


def test_all_splits_share_the_numbering(run):
    run(train=CLEAN, eval="label,text\nso-so,a\n", predict="text\na\n")
    assert run.feature("label_ids", "eval") == [2]
    assert run.feature("label_ids", "predict") == [-1]
    assert run.manifest("predict")["labels"] == ["bad", "good", "so-so"]
    assert run.manifest()["meta_data"]["num_labels"] == 3


def test_a_decimal_in_evaluation_alone_makes_a_regression_only_if_asked(run):
    splits = {"train": "text,score\na,0\nb,1\n", "eval": "text,score\na,1\nb,0.5\n"}
    run(**splits, status=1)
    assert 'line 3: the label "0.5"' in run.messages and "--label_type=float" in run.messages
    run("--format=npy", "--label_type=float", **splits)
    assert np.load(run.out / "train.label_ids.npy").dtype == np.float32
    assert run.manifest()["meta_data"]["task_type"] == "bert_regression"


def test_several_label_columns_make_a_vector(run):
    run("--label=toxic,insult", train="insult,text,toxic\n0,a,1\n1,b,1\n")
    assert run.feature("label_ids") == [[1, 0], [1, 1]]


def test_pairs_lose_tokens_from_the_longer_side(run):
    rows = [("a " * 9, "b", 0), ("a " * 9, "b " * 9, 0), ("a " * 9, "", 1)]
    assert run(
        "--max_seq_length=8", train=table(rows, ("premise", "hypothesis", "label"))
    ).ids() == [
        [CLS, A, A, A, A, SEP, B, SEP],
        [CLS, A, A, A, SEP, B, B, SEP],
        [CLS, A, A, A, A, A, A, SEP],
    ]
    assert "truncated: 100.00%" in run.messages


def test_windows_carry_their_row_number(run):
    run("--max_seq_length=5", "--doc_stride=2", train="text,label\nc,0\n\nc,\na a b b c c,1\n")
    assert run.ids()[1:] == [[CLS, A, A, B, SEP], [CLS, B, B, C, SEP], [CLS, C, C, SEP]]
    assert run.feature("example_id") == [0, 2, 2, 2]
    assert run.feature("label_ids") == [0, 1, 1, 1]


def test_windows_of_a_pair_repeat_the_first_text(run):
    run("--max_seq_length=6", "--doc_stride=9", train="text_a,text_b,label\na,b b c,0\n")
    assert run.ids() == [[CLS, A, SEP, B, B, SEP], [CLS, A, SEP, C, SEP]]


def test_many_files_and_threads_keep_the_order(run, tmp_path):
    for part in range(3):
        rows = [('a "b"\n' * (i % 5 + 1), part * 9000 + i) for i in range(9000)]
        (tmp_path / f"part{part}.csv").write_text(table(rows))
    flags = [f"--train_file={tmp_path}/part*.csv", "--max_seq_length=24", "--doc_stride=8"]
    records = run(*flags, "--threads=1").records()
    assert [(r["example_id"], r["label_ids"]) for r in records] == [(i, i) for i in range(27000)]
    assert run(*flags, "--threads=7").records() == records
    shuffled = run(*flags, "--shuffle").feature("label_ids")
    assert shuffled != sorted(shuffled) == list(range(27000))


def test_rows_without_a_label_or_a_text_are_reported(run):
    rows = 'text,label\n"a\nb",1\nb,\n,0\n'
    assert run(train=rows).feature("label_ids") == [1, 0]
    assert [(line["id"], line["reason"]) for line in run.lines("train.report.jsonl")] == [
        ("line 4", "no_label"),
        ("line 5", "empty_text"),
    ]
    assert "line 4" in run("--strict", train=rows, status=1).messages


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ('text,label\na,1\n"b,1\nc,0\n', [], "line 3, column 1: this quote is not closed"),
        ('text,label\n"b,1\n"c, d",0\n', [], "line 2, column 1: this quote is not closed"),
        ('text\tlabel\n"b\t1\n', ["--quoting=csv"], "line 2, column 1: this quote is not closed"),
        (
            'text,label\n"a\nb",1\nc,d,1\n',
            [],
            "line 4, column 1: this row has 3 fields, but the header has 2",
        ),
        ("text,label\na\n", [], "line 2, column 1: this row has 1 field, but the header has 2"),
        ('text\tlabel\n5" disk\t1\n"a\tb"\t1\n', [], "stray quote at line 2, column 2"),
        (
            CLEAN,
            ["--text=body"],
            'line 1: there is no column "body"; the columns are "text", "label"',
        ),
        ("foo,bar\na,1\n", [], 'the columns are "foo", "bar"'),
        ("text,Label,LABEL\na,1,2\n", [], '2 columns are named "label"'),
        (CLEAN, ["--labels=good,bad"], 'line 6: the label "so-so" is unknown'),
        ("text,label\na,\x1b[2J\n", ["--labels=x"], '"\\x1B[2J"'),
        ('{"text": "a", "label": [1, 2]}\n', [], "line 1: the label [1, 2] is a list of 2"),
        ('{"text": ["a"], "label": 1}\n', [], "line 1, column 10: expected a string or a number"),
        ('{"text": "a", "label": 1}\n{"text": "a', [], "line 2, column 10"),
        (
            CLEAN.encode("utf-16-le").replace(b"\xe9", b"e").replace(b"\xac", b"e"),
            [],
            "--encoding=UTF-16LE",
        ),
        ("text,score\na,low\nb,0.5\n", [], 'line 2: the label "low" is not a number'),
        ("\n\n", [], "is empty"),
        (
            '# notes\n{"text": "a", "label": 1}\n',
            ["--input_format=json"],
            "line 1, column 1: expected a JSON value",
        ),
        (
            '```json\n{"text": "a"}\n```\n',
            ["--input_format=json"],
            "line 1, column 1: expected a JSON value",
        ),
        ('{"text": {"0": "a"}, "label": {"0": 1}}', [], 'to_json(orient="records")'),
    ],
)
def test_bad_tables_are_refused_with_their_place(run, content, flags, message):
    assert message in run(*flags, train=content, status=1).messages
    assert "train.txt" in run.messages
    assert not list(run.out.glob("*"))


@pytest.mark.parametrize("start", [b"text,label\n", b'{"text": "a", "label": 1}\n{"text": "'])
def test_a_row_over_the_limit_is_refused(run, start):
    endless = gzip.compress(start) + gzip.compress(b"a" * 2**20) * 300
    run("--encoding=utf-8", train=endless, status=1)
    assert "line 2, column 1" in run.messages
    assert "limit of 256 MiB" in run.messages


def test_a_label_that_training_never_saw_is_refused(run):
    run(train=CLEAN, eval="text,label\na,good\nb,great\n", status=1)
    assert 'eval.txt, line 3: the label "great" is unknown' in run.messages


@pytest.mark.parametrize(
    "flag", ["--labels=a,a", "--labels=a,", "--separator=ab", "--max_seq_length=2"]
)
def test_impossible_flags_are_named(run, flag):
    assert flag.split("=")[0] in run(flag, train=CLEAN, status=2).messages


@pytest.mark.parametrize("changed", [CLEAN + "More,good\n", CLEAN[:-10], CLEAN.replace("5", "6")])
def test_a_table_that_changes_after_it_was_opened_is_an_error(run, tmp_path, changed):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)

    def change_the_first_table():
        with pipe.open("wb") as second_table:  # This waits until the command has opened the first.
            (tmp_path / "train.txt").write_bytes(changed.encode())
            second_table.write(CLEAN.encode())

    threading.Thread(target=change_the_first_table, daemon=True).start()
    done = run(f"--eval_file={pipe}", train=CLEAN, status=1)
    assert "train.txt changed while it was read" in done.messages
    assert not (tmp_path / "out/train.jsonl").exists()


def test_a_named_key_is_found_however_late_it_appears(run):
    rows = json_lines([{"words": "a" * 99}] * 1000 + [{"words": "b", "stars": 3}])
    done = run("--text=words", "--label=stars", "--max_seq_length=4", train=rows, predict=rows)
    assert done.ids() == [[CLS, B, SEP]]
    assert done.feature("label_ids", "predict")[-1] == done.feature("label_ids")[0]
