"""`wordpiece pretrain`. tests/outside/test_pretraining.py compares it with the script itself."""

import gzip
import json
import random
import re
from itertools import chain, pairwise

import numpy as np
import pytest

WORDS = ["the", "keeper", "lit", "an", "unaffable", "lamp", "café", "東京", "1851", "barges."]
CLS, SEP, MASK = 101, 102, 103


def make_text(seed, documents):
    draw = random.Random(seed)

    def sentence():
        return " ".join(draw.choices(WORDS, k=draw.randint(1, 25))) + "\n"

    return "".join(
        "".join(sentence() for _ in range(draw.randint(1, 12))) + "\n" for _ in range(documents)
    )


TEXT = make_text(1, 40)


@pytest.fixture
def pretrain(wordpiece, tmp_path):
    """Gives the records and the messages."""

    def run(*flags, text=TEXT):
        flags = (
            "--input_file=-",
            "--format=jsonl",
            "--names=bert",
            "--dupe_factor=2",
            "--output_dir=out",
            *flags,
        )
        result = wordpiece("pretrain", *flags, stdin=text, cwd=tmp_path)
        lines = (tmp_path / "out/train.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines], result.stderr.decode()

    return run


def test_a_record_holds_its_text_with_the_true_ids_beside_it(wordpiece, pretrain):
    records, _ = pretrain("--max_seq_length=40", "--do_whole_word_mask")
    ids = wordpiece("encode", "--noadd_special_tokens", stdin=TEXT.replace("\n", " ")).stdout
    corpus = f" {ids.decode().strip()} "
    fates = []
    for record in records:
        row = record["input_ids"][: sum(record["input_mask"])]
        count = int(sum(record["masked_lm_weights"]))
        places = record["masked_lm_positions"][:count]
        assert places == sorted(set(places)) and count <= max(1, round(len(row) * 0.15))
        for place, true_id in zip(places, record["masked_lm_ids"], strict=False):
            fates.append(row[place] == MASK)
            row[place] = true_id
        middle = record["segment_ids"].index(1)
        assert (row[0], row[middle - 1], row[-1]) == (CLS, SEP, SEP)
        for text in (row[1 : middle - 1], row[middle:-1]):
            assert f" {' '.join(map(str, text))} " in corpus
    assert np.mean(fates) == pytest.approx(0.8, abs=0.03)


def test_a_group_is_a_corpus_with_a_seed_of_its_own(pretrain):
    text = (TEXT + "one long document\n" * 700 + "\n" + make_text(2, 5)).encode()
    size = 5000
    blanks = [match.end() for match in re.finditer(b"\n(?=\n)", text)]
    goals = range(size, blanks[-1] + 1, size)
    cuts = sorted({0, len(text), *(min(at for at in blanks if at >= goal) for goal in goals)})
    expected = [
        record
        for start, end in pairwise(cuts)
        for record in pretrain(f"--random_seed={7 + start // size}", text=text[start:end])[0]
    ]
    assert len(cuts) > 4
    for threads in (1, 7):
        flags = "--random_seed=-7", "--group_size=0.005", f"--threads={threads}"
        assert pretrain(*flags, text=text)[0] == expected


def test_one_large_group_is_the_whole_corpus(pretrain):
    """Without groups, threads tokenize batches of lines, which must join without a seam."""
    text = make_text(4, 200) + "the lamp\n" * 9000 + " \n\n\u200b\n\n" + make_text(5, 200)
    whole, _ = pretrain("--threads=3", text=text)
    assert whole == pretrain("--group_size=1000", text=text)[0]


@pytest.mark.parametrize("flags", [[], ["--group_size=0.1"], ["--pack", "--max_seq_length=16"]])
def test_the_bytes_do_not_depend_on_the_threads(wordpiece, tmp_path, flags):
    (tmp_path / "text").write_text(make_text(3, 1700 if "--pack" in flags else 400), "utf-8")
    for threads in (1, 5):
        shared = ["--input_file=text", "--dupe_factor=2", "--num_shards=2", "--compression=gzip"]
        wordpiece(
            "pretrain",
            *shared,
            *flags,
            f"--threads={threads}",
            f"--output_dir={threads}",
            cwd=tmp_path,
        )
    for path in (tmp_path / "1").iterdir():
        assert path.read_bytes() == (tmp_path / "5" / path.name).read_bytes()
    wordpiece("inspect", "--strict", "5/train.tf_record*", cwd=tmp_path)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        TEXT.rstrip().encode(),
    ],
    ids=["windows", "utf-16", "gzip", "no line end"],
)
def test_a_file_as_people_save_it_gives_the_same_groups(pretrain, saved):
    assert pretrain("--group_size=0.004", text=saved)[0] == pretrain("--group_size=0.004")[0]


def test_files_are_one_text_and_records_are_dealt_in_turn(wordpiece, pretrain, tmp_path):
    lines = TEXT.splitlines(keepends=True)
    for name, part in {"b1": lines[3:50], "b2": lines[50:], "c,d": lines[:3]}.items():
        (tmp_path / name).write_text("".join(part).removesuffix("\n" * (name == "c,d")), "utf-8")
    flags = [
        "--input_file=c,d",
        "--input_file=b1,b[2]",
        "--format=jsonl",
        "--names=bert",
        "--dupe_factor=2",
    ]
    wordpiece("pretrain", *flags, "--output_file=new/x,new/y", cwd=tmp_path)
    wordpiece("pretrain", *flags, "--output_file=new/z", cwd=tmp_path)
    records, _ = pretrain()
    for name, share in {"x": records[::2], "y": records[1::2], "z": records}.items():
        assert list(map(json.loads, (tmp_path / "new" / name).read_text().splitlines())) == share
    manifest = json.loads((tmp_path / "new/about-x.manifest.json").read_text())
    assert [file["name"] for file in manifest["files"]] == ["x", "y"]
    assert (manifest["examples"], manifest["records"]) == (40, len(records))


def test_without_the_shuffle_the_records_are_the_same(pretrain):
    shuffled, plain = pretrain()[0], pretrain("--noshuffle")[0]
    assert shuffled != plain and sorted(shuffled, key=str) == sorted(plain, key=str)


@pytest.mark.parametrize("length", [3, 4, 24, 512])
def test_packed_rows_hold_whole_sentences_and_lose_nothing(wordpiece, pretrain, length):
    records, _ = pretrain("--pack", "--noshuffle", "--padding=false", f"--max_seq_length={length}")
    lines = wordpiece("encode", "--noadd_special_tokens", stdin=TEXT).stdout.decode().splitlines()
    room, rows = length - 2, [[]]
    for before, line in pairwise(["", *lines]):
        sentence = list(map(int, line.split()))
        separator = [SEP] if sentence and not before and rows[-1] else []
        if len(rows[-1] + separator) + (len(sentence) if len(sentence) <= room else 1) > room:
            rows.append([])
            separator = []
        rows[-1] += separator + sentence
        while len(rows[-1]) > room:
            rows[-1:] = rows[-1][:room], rows[-1][room:]
    assert [record["input_ids"] for record in records] == [[CLS, *row, SEP] for row in rows]
    assert [id for id in chain(*rows) if id != SEP] == list(map(int, " ".join(lines).split()))
    assert list(records[0]) == ["input_ids", "input_mask", "segment_ids"]


def test_warnings(pretrain):
    assert "warning" not in pretrain()[1]
    assert "one document" in pretrain(text=TEXT.replace("\n\n", "\n"))[1]
    assert "--dupe_factor" in pretrain("--pack")[1]
    assert "truncated" not in pretrain("--pack")[1]


def test_a_group_of_one_document_gets_a_warning_unless_it_is_the_remainder(pretrain):
    book = "the keeper lit a lamp\n" * 100 + "\n"
    assert "in 2 groups of one document" in pretrain("--group_size=0.001", text=book * 2)[1]
    assert "warning" not in pretrain("--group_size=0.004", text=book * 3)[1]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("--input_file=blank --output_dir=out", 1, "blank: there is no document"),
        ("--input_file=blank --output_dir=out --pack", 1, "blank: there is no sentence"),
        ("--input_file=text,none --output_dir=out", 1, "none"),
        ("--input_file=text --output_dir=out --max_seq_length=4", 2, "must be at least 5"),
        ("--input_file=text --output_dir=out --max_seq_length=2 --pack", 2, "must be at least 3"),
        ("--input_file=text --output_dir=out --masked_lm_prob=15", 2, "from 0 to 1"),
        ("--input_file=text --output_dir=out --group_size=-1", 2, "--group_size takes"),
        ("--input_file=text --output_dir=out --random_seed=x", 2, "--random_seed takes"),
        ("--input_file=text --output_dir=out --vocab_file=vocab", 2, "no [MASK]"),
        ("--input_file=text", 2, "either --output_file or --output_dir"),
        ("--output_dir=out", 2, "needs --input_file"),
        ("--input_file=text --output_file=text", 2, "would be overwritten"),
        ("--input_file=text --output_file=out/a,out/a", 2, "twice"),
        ("--input_file=text --output_file=out/a,b", 2, "one folder"),
        ("--input_file=text --output_file=out/", 2, "needs files"),
        ("--input_file=text --output_file=out/a --num_shards=2", 2, "takes the place"),
        ("--input_file=text --output_file=out/a --format=npy", 2, "needs --output_dir"),
    ],
)
def test_errors_leave_no_file(wordpiece, tmp_path, line, status, message):
    files = {"text": TEXT, "blank": "\n \n\u200b\n", "vocab": "[UNK]\n[CLS]\n[SEP]\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    result = wordpiece("pretrain", *line.split(), status=status, cwd=tmp_path)
    assert message in result.stderr.decode()
    assert {p.name: p.read_text("utf-8") for p in tmp_path.rglob("*") if p.is_file()} == files


@pytest.mark.parametrize("flags", [[], ["--pack"]])
def test_a_table_is_refused_unless_it_is_wanted_as_lines(pretrain, wordpiece, tmp_path, flags):
    rows = '{"text": "a lamp"}\n' * 3
    line = ["pretrain", "--input_file=-", "--output_dir=rows", *flags]
    message = wordpiece(*line, stdin=rows, cwd=tmp_path, status=1).stderr
    assert b"JSON rows" in message and b"--text" not in message
    assert pretrain("--input_format=lines", *flags, text=rows)[0]
