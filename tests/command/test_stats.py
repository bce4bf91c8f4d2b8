"""`stats`, against counts that are made here, and `encode --text`."""

import json
import random
from collections import Counter

import pytest


def stats(wordpiece, *args, **options):
    return json.loads(wordpiece("stats", "--json", *args, **options).stdout)


def test_lengths_are_counted_before_truncation(wordpiece):
    draw = random.Random(0)
    lengths = sorted(2 + int(draw.expovariate(1 / 60)) for _ in range(1000))
    figures = stats(wordpiece, stdin="".join("a " * (length - 2) + "\n" for length in lengths))
    summary = figures["lengths"]
    assert [summary[key] for key in ("p50", "p95", "p99", "max")] == [
        lengths[at - 1] for at in (500, 950, 990, 1000)
    ]
    for each in summary["histogram"]:
        assert each["examples"] == sum(each["from"] <= n <= each["to"] for n in lengths)
    assert sum(each["examples"] for each in summary["histogram"]) == 1000
    for cost in figures["max_seq_lengths"]:
        limit = cost["max_seq_length"]
        kept = sum(min(length, limit) for length in lengths)
        assert cost["cut"] == sum(length > limit for length in lengths) / 1000
        assert cost["padding"] == pytest.approx(1 - kept / (1000 * limit))
        assert cost["lost_tokens"] == pytest.approx(1 - kept / sum(lengths))
    assert 128 < summary["p95"] <= figures["suggested_max_seq_length"] == 256


def test_a_line_longer_than_a_block_is_one_example(wordpiece):
    figures = stats(wordpiece, stdin="a " * 300_000 + "\nb\n")
    assert (figures["examples"], figures["lengths"]["max"]) == (2, 300_002)
    assert figures["lengths"]["histogram"][-1] == {"from": 32769, "to": 300_002, "examples": 1}
    assert figures["suggested_max_seq_length"] == 512


def test_a_table_has_pairs_labels_and_odd_words(wordpiece, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("sentence1,sentence2,label\na 😀,Berlusconi,x\n😀,,y\nb,c,x\n")
    figures = stats(wordpiece, path)
    assert (figures["input_format"], figures["words"], figures["tokens"]) == ("table", 6, 10)
    assert figures["lengths"]["max"] == 3 + 2 + 5
    assert figures["labels"] == [{"label": "x", "count": 2}, {"label": "y", "count": 1}]
    assert figures["unknown_words"] == [{"word": "😀", "count": 2}]
    assert figures["split_words"] == [{"word": "Berlusconi", "count": 1, "pieces": 5}]
    text = wordpiece("stats", path).stdout.decode()
    assert "3 rows, 6 words, 10 tokens: 1.67 tokens per word, and 20.00% [UNK]" in text
    assert text.endswith("Suggested: --max_seq_length=32, which cuts 0.0% of the rows.\n")


def test_a_question_counts_with_its_context(wordpiece, tmp_path):
    answer = {"text": "a", "answer_start": 0}
    qas = [{"question": "b c", "answers": [answer]}, {"question": "d " * 99, "answers": []}]
    path = tmp_path / "squad.json"
    path.write_text(json.dumps({"data": [{"paragraphs": [{"context": "a a a", "qas": qas}]}]}))
    figures = stats(wordpiece, path)
    assert (figures["input_format"], figures["tokens"]) == ("squad", 104)
    assert (figures["lengths"]["p50"], figures["lengths"]["max"]) == (3 + 2 + 3, 3 + 99 + 3)
    assert {each["label"] for each in figures["labels"]} == {"answerable", "impossible"}


def test_common_words_outlast_many_rare_ones_on_any_threads(wordpiece, tmp_path):
    draw = random.Random(0)
    words = ["".join(draw.choices("qxzj", k=16)) for _ in range(90_000)] + ["Berlusconi"] * 500
    draw.shuffle(words)
    path = tmp_path / "words.txt"
    path.write_text("\n".join(words))
    figures = stats(wordpiece, path, "--threads=1")
    assert figures == stats(wordpiece, path, "--threads=3")
    assert not figures["counts_are_exact"]
    top = figures["split_words"][0]
    assert [(top["word"], top["count"])] == Counter(words).most_common(1)


def test_no_text_is_an_error(wordpiece):
    assert b"has no text" in wordpiece("stats", status=1).stderr


@pytest.mark.parametrize(
    "table",
    ['{"id": 1, "body": "a\\nb"}\n{"body": null}\n{"body": "c"}\n', 'id,body\n1,"a\nb"\n2,\n3,c'],
)
def test_encode_takes_a_column(wordpiece, table):
    result = wordpiece("encode", "--text=body", "--format=tokens", stdin=table)
    assert (result.stdout, result.stderr) == (b"[CLS] a b [SEP]\n[CLS] [SEP]\n[CLS] c [SEP]\n", b"")


@pytest.mark.parametrize("command", ["encode", "stats", "chunk"])
def test_a_flag_for_tables_needs_a_column(wordpiece, command):
    assert b"--text" in wordpiece(command, "--separator=,", stdin="a,b\n", status=2).stderr


PIPED_TABLES = {
    "commas": 'text,label\nA fine film.,1\n"Long, and dull.",0\n',
    "titled": "Reviews\r\n\r\ntext;label\r\nGood, really;1\r\nBad;0\r\n",
    "glue": 'sentence\tlabel\n" so " what \t0\nfine \t1\n',
    "unlabelled": "text,label\nwarm bread,\ncold tea,\n",
    "excel": "sep=,\nid,text,label\n1,a,1\n2,b,0\n",
    "mac": "text,label\ra,1\rb,0\r",
    "pandas": ",text\n0,a\n1,b\n",
    "documents": "id,text\n" + '7,"{}"\n'.format("One line, of many.\n" * 1000) * 5,
}


@pytest.mark.parametrize("kind", PIPED_TABLES)
def test_a_table_from_a_pipe_is_a_table(wordpiece, tmp_path, kind):
    table = PIPED_TABLES[kind]
    (tmp_path / "rows.csv").write_bytes(table.encode())
    assert stats(wordpiece, stdin=table) == stats(wordpiece, tmp_path / "rows.csv")
    for line in [
        "encode",
        "chunk",
        "train --vocab_size=99 --output_dir=out",
        "pretrain --input_file=- --pack --output_dir=records",
    ]:
        refusal = wordpiece(*line.split(), stdin=table, cwd=tmp_path, status=1).stderr
        assert b"--text=COLUMN, or give --input_format=lines" in refusal
        wordpiece(*line.split(), "--input_format=lines", stdin=table, cwd=tmp_path)


@pytest.mark.parametrize(
    "prose",
    [
        "Hello, world\n" * 9,
        "Roses are red,\n" * 9,
        'He said, "No."\n' * 9,
        '"Hello," he said.\n' * 9,
        "\u2018Hello,\u2019 he said.\n" * 9,
        "She said “go,”\n" * 9,
        "Oui,\u00a0merci.\n" * 9,
        "\t\tAn indented paragraph; a short one.\n" * 9,
        "| a | b |\n|---|---|\n" + "| c | d |\n" * 9,
        "It cost 1,200.\n" * 9,
        "red,green\nblue,grey\n",
        "Typed,in haste\nThat is all.\n" * 9,
    ],
)
def test_prose_from_a_pipe_is_lines(wordpiece, prose):
    assert stats(wordpiece, stdin=prose) == stats(wordpiece, "--input_format=lines", stdin=prose)


def test_prose_in_the_shape_of_a_table_is_told_the_way_out(wordpiece):
    poem = "床前明月光,疑是地上霜。\n" * 4
    assert b"--input_format=lines" in wordpiece("stats", stdin=poem, status=1).stderr
    assert stats(wordpiece, "--input_format=lines", stdin=poem)["examples"] == 4


def test_the_columns_that_were_guessed_are_named_once(wordpiece, tmp_path):
    path = tmp_path / "rows.ndjson"
    path.write_text('{"id": 1, "text": "a", "label": "x"}\n')
    assert wordpiece("stats", path, path).stderr == b'text in column "text", label in "label"\n'
    assert b"one column" in wordpiece("stats", path, "--label=label,id", status=2).stderr


def test_squad_is_known_with_a_space_before_each_colon(wordpiece, tmp_path):
    row = {"id": "1", "context": "a a a", "question": "b"}
    path = tmp_path / "rows.jsonl"
    path.write_text(json.dumps(row, separators=(", ", " : ")))
    figures = stats(wordpiece, path)
    assert (figures["input_format"], figures["tokens"]) == ("squad", 4)


def test_a_table_with_squads_columns_is_squad_unless_a_column_is_named(wordpiece, tmp_path):
    def figures(*flags):
        found = json.loads(wordpiece("stats", "rows.csv", "--json", *flags, cwd=tmp_path).stdout)
        return found["input_format"], found["lengths"]["max"]

    (tmp_path / "rows.csv").write_text("id,context,question\n1,a b c,who\n")
    assert figures() == ("squad", 7)
    assert figures("--text=context") == ("table", 5)


def test_a_context_counts_once_however_many_batches_its_rows_fill(wordpiece):
    row = json.dumps({"context": "😀 unaffable " * 500, "question": "who"}) + "\n"
    result = wordpiece("stats", "--input_format=squad", "--json", stdin=row * 100)
    found = json.loads(result.stdout)
    assert (found["examples"], found["words"], found["tokens"]) == (100, 1100, 2100)
    assert found["unknown_words"] == [{"word": "😀", "count": 500}]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("train.txt", "EU NNP B-ORG\r\nrejects VBZ O\r\nit PRP O\r\n\r\n", "CoNLL"),
        ("train.iob2", "1\tEU\tB-ORG\t-\n2\trejects\tO\t-\n", "CoNLL"),
        ("train", "EU\tB-ORG\nrejects\tO\nit\tO\n", "CoNLL"),
        ("train.conllu", "1\tEU\tEU\tPROPN\n", "CoNLL"),
        ("nq.jsonl", '{"question_text": "a", "document_text": "b"}\n', "Natural Questions"),
        ("nq.jsonl", '{"question_text": "a", "document_tokens": []}\n', "Natural Questions"),
        ("prose.txt", "Take the I-95\nHear me, O Lord\nand O me\n", None),
        ("quora.jsonl", '{"question_text": "a", "target": 0}\n', None),
    ],
)
def test_a_format_that_is_not_measured_is_refused(wordpiece, tmp_path, name, content, kind):
    path = tmp_path / name
    path.write_text(content)
    message = wordpiece("stats", "--quiet", path, status=1 if kind else 0).stderr.decode()
    assert f"{path} looks like {kind}, whose" in message if kind else message == ""
    if kind:
        wordpiece(
            "stats", path, "--input_format=lines" if kind == "CoNLL" else "--text=question_text"
        )
