"""`wordpiece pretrain`. tests/outside/test_pretraining.py compares it with the script itself."""

import csv
import gzip
import io
import json
import random
import re
import textwrap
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
            "--model=bert-base-uncased",
            "--dupe_factor=2",
            "--output_dir=out",
            *flags,
        )
        result = wordpiece("pretrain", *flags, stdin=text, cwd=tmp_path)
        lines = (tmp_path / "out/train.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines], result.stderr.decode()

    return run


@pytest.fixture
def refusal(wordpiece, tmp_path):
    def run(*flags, text):
        flags = "--input_file=-", "--output_dir=refused", "--model=bert-base-uncased", *flags
        result = wordpiece("pretrain", *flags, stdin=text, cwd=tmp_path, status=1)
        assert not list(tmp_path.glob("refused/*"))
        return result.stderr.decode()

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
    cuts = [0]
    for cut in (min(at for at in blanks if at >= goal) for goal in goals):
        if sum(cuts[-1] < at <= cut for at in blanks) >= 2 <= sum(at > cut for at in blanks):
            cuts.append(cut)
    cuts.append(len(text))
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


def test_a_file_ends_a_document_and_records_are_dealt_in_turn(wordpiece, pretrain, tmp_path):
    documents = TEXT.split("\n\n")
    for name, part in {"b1": documents[3:9], "b2": documents[9:], "c,d": documents[:3]}.items():
        (tmp_path / name).write_text("\n\n".join(part) + "\n" * (name == "b1"), "utf-8")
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
    assert "--dupe_factor" in pretrain("--pack")[1]
    assert "truncated" not in pretrain("--pack")[1]


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_no_group_is_one_document(pretrain, count):
    """Each document is larger than a group, and has a word of its own."""
    text = "".join(f"{word} {word} {word}\n" * 100 + "\n" for word in "abcde"[:count])
    records, messages = pretrain("--group_size=0.001", "--masked_lm_prob=0", text=text)
    assert "warning" not in messages
    words, mistakes = set(), 0
    for record in records:
        row = record["input_ids"]
        row[record["masked_lm_positions"][0]] = record["masked_lm_ids"][0]
        words.add(row[1])
        is_another = row[1] != row[record["segment_ids"].index(1)]
        mistakes += is_another != record["next_sentence_labels"]
    assert mistakes <= 1  # The script gives up after ten draws of its own document.
    assert len(words) == count


LANGUAGES = {  # Words, what stands between them, and marks.
    "english": (["Keeper", "Lit", "An", "Unaffable", "Lamp,", "Café"], " ", ".!?"),
    "lower-cased": (["keeper", "lit", "an", "unaffable", "lamp,", "café"], " ", "."),
    "chinese": (["灯塔", "看守", "点亮", "了", "河边，", "船"], "", "。！？"),
    "hindi": (["नदी", "के", "किनारे", "एक", "दीपक,", "जला"], " ", "।?"),
}


def make_documents(language, count, most=30):
    """Each is a list of sentences."""
    draw = random.Random(count)
    words, space, marks = LANGUAGES[language]

    def sentence():
        return space.join(draw.choices(words, k=draw.randint(3, 14))) + draw.choice(marks)

    return [[sentence() for _ in range(draw.randint(2, most))] for _ in range(count)]


def in_lines(documents):
    return "\n\n".join(map("\n".join, documents))


def json_rows(texts):
    return "".join(json.dumps({"id": 1, "body": text}) + "\n" for text in texts)


@pytest.mark.parametrize("flags", [[], ["--group_size=0.02"], ["--pack"]])
def test_tables_and_paragraphs_give_the_records_of_their_sentences(wordpiece, tmp_path, flags):
    documents = make_documents("english", 700)  # Several blocks.
    paragraphs = [" ".join(document) for document in documents]
    table = io.StringIO()
    cells = (f"{each[0]}\r\n\r\n{' '.join(each[1:])}\n" for each in documents)
    csv.writer(table).writerows([["id", "body"], *enumerate(cells)])
    wrapped = "\n \n".join(textwrap.fill(text, 30) for text in paragraphs)

    def convert(text, *more):
        line = "--input_file=-", "--output_file=out", "--dupe_factor=1", "--model=bert-base-cased"
        wordpiece("pretrain", *line, *flags, *more, stdin=text, cwd=tmp_path)
        return (tmp_path / "out").read_bytes()

    expected = convert(in_lines(documents))
    assert convert(json_rows([None, " ", *paragraphs]), "--text=body") == expected
    assert convert(table.getvalue(), "--text=body") == expected
    assert convert("\n\n".join(paragraphs), "--split_sentences") == expected
    assert convert(wrapped.replace("\n", "\r\n"), "--split_sentences") == expected
    unmarked = [[sentence[:-1] for sentence in document] for document in documents]
    rows = json_rows(map("\n\n".join, unmarked))
    assert convert(rows, "--text=body", "--nosplit_sentences") == convert(in_lines(unmarked))


@pytest.mark.parametrize("language", LANGUAGES)
def test_paragraphs_give_true_next_sentences(pretrain, language):
    rows = json_rows(map(LANGUAGES[language][1].join, make_documents(language, 100)))
    records, messages = pretrain("--text=body", "--model=bert-base-multilingual-cased", text=rows)
    assert 0.45 < np.mean([record["next_sentence_labels"] for record in records]) < 0.7
    assert "warning" not in messages


def test_a_document_on_each_line_is_read_as_the_refusal_says(pretrain, refusal):
    documents = [[f'"{each[0]}"', *each[1:]] for each in make_documents("english", 20)]
    text = "\n".join(map(" ".join, documents))
    flags = "--text=1 --separator=none --noheader"
    assert flags in refusal(text=text)
    assert pretrain(*flags.split(), text=text)[0] == pretrain(text=in_lines(documents))[0]


def test_text_without_marks_is_cut_and_loses_nothing(wordpiece, pretrain):
    text = "a lamp\n" * 50_000 + "the barge " * 2000 + "東京" * 3000
    ids = wordpiece("encode", "--noadd_special_tokens", stdin=text).stdout.split()
    flags = "--pack", "--noshuffle", "--padding=false", "--max_seq_length=4000"
    records, _ = pretrain("--split_sentences", *flags, text=text)
    assert [id for record in records for id in record["input_ids"][1:-1]] == list(map(int, ids))
    assert records == pretrain("--text=body", *flags, text=json_rows([text]))[0]


def test_a_return_between_words_parts_them_in_packed_rows(pretrain):
    assert pretrain("--pack", text="a\rlamp\r\n")[0] == pretrain("--pack", text="a lamp\n")[0]


@pytest.mark.parametrize("flags", [[], ["--group_size=0.001"]])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("\n\n", "\n"), "is one document"),
        (TEXT.replace("\n\n", "\n") + "\n\u200b\n\u200b\n", "is one document"),
        ("a lamp\n\n" * 19 + "a\nb\n", "19 of 20 documents are one line"),
        ((("a lamp. " * 50 + "\n") * 20 + "\n") * 3, '100% of the next-sentence labels are "'),
    ],
    ids=["one document", "one with tokens", "double-spaced", "paragraphs"],
)
def test_a_corpus_without_next_sentences_is_refused(pretrain, refusal, text, cause, flags):
    message = refusal(*flags, text=text)
    assert cause in message and "--split_sentences" in message and "--pack" in message
    assert pretrain("--pack", text=text)[0]


def test_long_documents_outweigh_those_of_one_line(pretrain):
    assert "warning" not in pretrain(text="a title\n\n" * 30 + ("a lamp\n" * 2000 + "\n") * 2)[1]


def test_records_too_short_for_two_sentences_get_advice(pretrain):
    assert "raise --max_seq_length" in pretrain("--max_seq_length=5")[1]


@pytest.mark.parametrize("flags", [[], ["--pack"], ["--split_sentences"]])
def test_the_markup_of_wikiextractor_is_refused(pretrain, refusal, flags):
    text = 'One.\nTwo.\n\n<doc id="1" url="u" title="A">\nA lamp.\nA barge.\n</doc>\n'
    message = refusal(*flags, text=text)
    assert "line 4: <doc>" in message and "--json" in message
    assert pretrain("--input_format=lines", *flags, text=text)[0]


@pytest.mark.parametrize("count", [7000, 40_000])  # Within a block, and beyond.
def test_a_huge_line_is_refused_unless_it_is_split_or_packed(pretrain, refusal, count):
    text = "One.\nTwo.\n\n" + "A lamp is lit. " * count
    message = refusal(text=text)
    assert "line 4: a sentence is over the limit" in message and "--split_sentences" in message
    assert pretrain("--split_sentences", text=text)[0] and pretrain("--pack", text=text)[0]


def test_a_huge_dupe_factor_is_named_as_the_cause(refusal):
    text = ("a b\n" * 500 + "\n") * 1000  # Its plan would take terabytes.
    flags = "--dupe_factor=1000000", "--max_seq_length=12"
    assert "--dupe_factor=1000000 needs about" in refusal(*flags, text=text)


@pytest.mark.parametrize(
    ("length", "share", "count"),
    [(64, 0.15, 20), (128, 0.15, 20), (512, 0.15, 77), (100, 0.55, 55)],
)
def test_the_predictions_grow_with_the_length(pretrain, length, share, count):
    records, _ = pretrain(f"--max_seq_length={length}", f"--masked_lm_prob={share}")
    for record in records:
        assert len(record["masked_lm_weights"]) == count
        assert sum(record["masked_lm_weights"]) == max(1, round(sum(record["input_mask"]) * share))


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
        ("--input_file=text --output_dir=out --separator=tab", 2, "is for tables"),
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
    assert b"JSON rows" in message and b"--text=COLUMN" in message
    assert pretrain("--input_format=lines", *flags, text=f"{rows}\n{rows}")[0]
