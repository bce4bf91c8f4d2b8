"""The probe, and the JSON and table readers against Python's, through tests/unit/input/reprint.c.

The files are seeded random ones, and damaged ones. $WORDPIECE_FORMATS may also name a folder that
holds `jsontestsuite` (the `y_` files of JSONTestSuite) and `csv-spectrum`.
"""

import csv
import json
import math
import os
import random
import struct
import subprocess
from pathlib import Path

import pytest

PARTS = ["a", "word", " ", '"', "\\", "/", "\n", "\r\n", "\t", ",", ";", "]", "{", "é", "日", "😀"]


@pytest.fixture(scope="module")
def reprint(wordpiece_path):
    def run(kind, paths):
        command = [wordpiece_path.parents[1] / "tests/unit/input/reprint", kind, *paths]
        return subprocess.check_output(command).splitlines()

    return run


@pytest.fixture
def formats():
    if "WORDPIECE_FORMATS" not in os.environ:
        pytest.skip("WORDPIECE_FORMATS does not name a folder of public test suites")
    return Path(os.environ["WORDPIECE_FORMATS"])


def write_all(folder, texts):
    paths = [folder / str(number) for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return paths


def random_text(rng):
    return "".join(rng.choices(PARTS, k=rng.randrange(30)))


def random_value(rng, depth=0):
    size = rng.randrange(5)
    match rng.randrange(2 if depth == 0 else 5 if depth < 4 else 3):
        case 0 if depth < 4:
            return {random_text(rng): random_value(rng, depth + 1) for _ in range(size)}
        case 1 if depth < 4:
            return [random_value(rng, depth + 1) for _ in range(size)]
        case 2:
            return random_text(rng)
        case _:
            return rng.choice([None, True, False, rng.randint(-999, 999), rng.gauss(0, 1e-3)])


def python_values(text):
    """As the reader takes a file: any number of values in a row. None if it is malformed."""
    decoder = json.JSONDecoder(parse_int=float)
    values = []
    while text := text.lstrip(" \t\r\n"):
        try:
            value, end = decoder.raw_decode(text)
        except json.JSONDecodeError:
            return None
        values.append(value)
        text = text[end:]
    return values


def test_random_json_reads_as_in_python(reprint, tmp_path):
    rng = random.Random(1)
    values = [random_value(rng) for _ in range(300)]
    texts = [
        json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 2, "\t"]))
        for value in values
    ]
    lines = reprint("json", write_all(tmp_path, texts))
    assert [json.loads(line) for line in lines] == [[value] for value in values]


def test_damaged_json_is_refused_where_python_refuses_it(reprint, tmp_path):
    rng = random.Random(2)
    texts = []
    for _ in range(1500):
        text = json.dumps([random_value(rng)], ensure_ascii=False)
        at = rng.randrange(len(text))
        texts.append(
            text[:at] + rng.choice(["", *'"\\,:[]{}-.0\n']) + text[at + rng.randrange(2) :]
        )
    refused = 0
    for text, line in zip(texts, reprint("json", write_all(tmp_path, texts)), strict=True):
        expected = python_values(text)
        if expected is None:
            refused += 1
            assert ", line " in json.loads(line), text
        else:
            assert json.loads(line) == expected, text
    assert 0 < refused < len(texts)


def test_doubles_are_written_as_python_writes_them(reprint, tmp_path):
    rng = random.Random(3)
    numbers = [*struct.unpack("<5000d", rng.randbytes(40000)), 0.0, -0.0, 1e16, 1e-4, 1e-5, 5e-324]
    numbers += [round(rng.gauss(0, 1e4), rng.randrange(-3, 9)) for _ in range(5000)]
    numbers += [rng.random() * 10.0 ** rng.randrange(-17, 18) for _ in range(20000)]
    numbers += [rng.getrandbits(24) * 2.0 ** rng.randrange(-70, 30) for _ in range(20000)]
    for edge in [2.0**n for n in range(-49, 51)] + [float(f"1e{n}") for n in range(-17, 18)]:
        numbers += [math.nextafter(edge, 0), edge, math.nextafter(edge, math.inf)]
    numbers += [math.nan, math.inf, -math.inf]
    (line,) = reprint("json", write_all(tmp_path, [json.dumps(numbers)]))
    assert line.decode() == json.dumps([[x if math.isfinite(x) else None for x in numbers]])


@pytest.mark.parametrize("separator", ",;\t|")
def test_what_python_writes_as_csv_reads_back(reprint, tmp_path, separator):
    rng = random.Random(separator)
    tables = []
    for number in range(60):
        rows = [{"id": str(i), "a": random_text(rng), "b": random_text(rng)} for i in range(30)]
        with (tmp_path / str(number)).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(
                file,
                ["id", "a", "b"],
                delimiter=separator,
                lineterminator=rng.choice(["\n", "\r\n"]),
                quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            )
            writer.writeheader()
            writer.writerows(rows)
        tables.append(rows)
    lines = reprint("table", [tmp_path / str(number) for number in range(len(tables))])
    assert [json.loads(line) for line in lines] == tables


TABLES = {
    "rows.csv": "text\na\n",
    "rows.TSV": "id\ttext\n1\ta\n",
    "rows.txt": '{"text": "a"}\n',
    "array.txt": '[\n {\n  "text": "a"\n }\n]',
}


@pytest.mark.parametrize("command", ["encode", "chunk", "train"])
@pytest.mark.parametrize("name", TABLES)
def test_the_syntax_of_a_table_is_not_tokenized_unasked(wordpiece, tmp_path, command, name):
    (tmp_path / name).write_text(TABLES[name])
    line = [
        command,
        name,
        *(["--output_dir=out", "--vocab_size=200"] if command == "train" else []),
    ]
    message = wordpiece(*line, cwd=tmp_path, status=1).stderr
    assert b"--text=COLUMN" in message and b"--input_format=lines" in message
    wordpiece(*line, "--input_format=lines", cwd=tmp_path)
    if name.endswith(".txt"):
        assert b"JSON rows" in wordpiece("encode", stdin=TABLES[name], status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "[1] A note",
        "{} is empty",
        "{}, said he",
        "{name} was here",
        '["a"]',
        '{"a": 1} is a row',
        '[{"a": 1}] is a table',
        '{\n  "title": "Front matter"\n}\n\n# Heading\n',
        '{"title": "Front matter"}\n[A link](to.md)\n',
    ],
)
@pytest.mark.parametrize("command", ["encode", "chunk", "stats"])
def test_text_in_brackets_is_text(wordpiece, tmp_path, command, text):
    (tmp_path / "page.md").write_text(text)
    as_it_is = wordpiece(command, "page.md", "--input_format=lines", cwd=tmp_path).stdout
    assert wordpiece(command, "page.md", cwd=tmp_path).stdout == as_it_is


def test_input_format_overrules_the_probe(wordpiece):
    line = ["encode", "--text=text", "--format=tokens"]
    rows = '{"a"}\ttext\nb\tc\n'
    assert b"line 1" in wordpiece(*line, stdin=rows, status=1).stderr
    assert wordpiece(*line, "--input_format=csv", stdin=rows).stdout == b"[CLS] c [SEP]\n"
    for other in ("lines", "conll"):
        assert b"--input_format" in wordpiece(*line, f"--input_format={other}", status=2).stderr


QUESTION = {"id": "1", "question": "Who?", "answers": [{"text": "Ada", "answer_start": 0}]}
PIPED = [
    (json.dumps({"data": [{"paragraphs": [{"context": "Ada", "qas": [QUESTION]}]}]}, indent=1), []),
    (json.dumps({"context": "Ada " * 20000, **QUESTION}), []),
    ("[Draft]\ncontext,question\nAda,Who?\n", ["--input_format=csv"]),
    ("{Draft}\ncontext,question\nAda,Who?\n", ["--input_format=squad"]),
]


@pytest.mark.parametrize(("text", "flags"), PIPED, ids=["nested", "long row", "csv", "squad"])
def test_stats_knows_questions_from_a_pipe(wordpiece, text, flags):
    figures = json.loads(wordpiece("stats", "--json", *flags, stdin=text).stdout)
    assert (figures["input_format"], figures["examples"]) == ("squad", 1)


def recase(value, case):
    if isinstance(value, dict):
        return {case(key): recase(item, case) for key, item in value.items()}
    return [recase(item, case) for item in value] if isinstance(value, list) else value


def records(wordpiece, folder, command, rows, *flags):
    text = "".join(json.dumps(row) + "\n" for row in rows)
    line = [command, "--train_file=-", f"--output_dir={folder}", "--format=jsonl", *flags]
    assert b"warning" not in wordpiece(*line, stdin=text).stderr
    return (folder / "train.jsonl").read_text()


@pytest.mark.parametrize("case", [str.upper, str.title])
@pytest.mark.parametrize(
    "row",
    [
        {"context": "Ada", **QUESTION},
        {"context": "Ada", "question": "Who?", "answer_text": "Ada", "answer_start": 0},
        {"data": [{"paragraphs": [{"context": "Ada", "qas": [QUESTION]}]}]},
    ],
)
def test_the_keys_of_questions_match_in_any_case(wordpiece, tmp_path, row, case):
    clean = records(wordpiece, tmp_path / "clean", "squad", [row])
    assert records(wordpiece, tmp_path / "saved", "squad", [recase(row, case)]) == clean


def test_a_questions_exact_key_wins(wordpiece, tmp_path):
    row = {"context": "Ada", **QUESTION}
    both = {"CONTEXT": "Eve", **row, "Question": "Why not?"}
    clean = records(wordpiece, tmp_path / "clean", "squad", [row])
    assert records(wordpiece, tmp_path / "saved", "squad", [both]) == clean


@pytest.mark.parametrize("count", [3, 3000])
def test_each_row_may_have_its_own_case(wordpiece, tmp_path, count):
    rows = [{"text": f"word {n}", "meta": {"label": n % 2}} for n in range(count)]
    saved = [*rows[:-2], recase(rows[-2], str.upper), recase(rows[-1], str.title)]
    flags = ["--label=meta.label", "--max_seq_length=8"]
    clean = records(wordpiece, tmp_path / "clean", "classify", rows, *flags)
    assert records(wordpiece, tmp_path / "saved", "classify", saved, *flags) == clean


@pytest.mark.parametrize(("key", "tokens"), [("text", b"b\nc\n"), ("Text", b"a\nd\n")])
def test_keys_that_share_a_row_are_two_columns(wordpiece, key, tokens):
    rows = '{"Text": "a", "text": "b"} {"text": "c", "Text": "d"}'
    flags = [f"--text={key}", "--format=tokens", "--add_special_tokens=false"]
    assert wordpiece("encode", *flags, stdin=rows).stdout == tokens


def test_jsontestsuite(reprint, formats):
    paths = sorted((formats / "jsontestsuite").glob("y_*.json"))
    assert paths
    for path, line in zip(paths, reprint("json", paths), strict=True):
        assert json.loads(line) == [json.loads(path.read_bytes(), parse_int=float)], path.name


def test_csv_spectrum(reprint, formats, tmp_path):
    paths = sorted((formats / "csv-spectrum/csvs").glob("*.csv"))
    assert paths
    # A checkout may have turned every line end into LF, so each file gets those it is named for.
    texts = [
        p.read_text("utf-8").replace("\n", "\r\n" if "crlf" in p.name else "\n") for p in paths
    ]
    for path, line in zip(paths, reprint("table", write_all(tmp_path, texts)), strict=True):
        expected = formats / "csv-spectrum/json" / f"{path.stem}.json"
        assert json.loads(line) == json.loads(expected.read_bytes()), path.name
