"""`wordpiece tag` on files with a word in each row: their dialects, and which column is which."""

import csv
import io
import random

import pytest
from test_classify import json_lines
from test_tag import conll, labels, tag_run


@pytest.fixture
def run(wordpiece, tmp_path):
    return tag_run(wordpiece, tmp_path)


SENTENCES = [
    (["Mara", "Quill", ",", "of", '"', "Oslo", '"'], ["B-PER", "I-PER", *"OOO", "B-LOC", "O"]),
    (["#", "1", ";", "Lima"], [*"OOO", "B-LOC"]),
]
PLAIN = [(["Mara", "Quill", "left"], ["B-PER", "I-PER", "O"]), (["in", "Oslo"], ["O", "B-LOC"])]


def rows_of(sentences):
    return json_lines([{"tokens": words, "tags": tags} for words, tags in sentences])


def sheet(header, row, sentences=SENTENCES, blank=None, **dialect):
    """`row` takes the numbers of the sentence and of the word, the word and its tag."""
    out = io.StringIO()
    writer = csv.writer(out, **dialect)
    writer.writerows(header)
    for number, sentence in enumerate(sentences):
        writer.writerows(
            row(number, i, *pair) for i, pair in enumerate(zip(*sentence, strict=True))
        )
        writer.writerows([] if blank is None else [blank])
    return out.getvalue()


def pair(_sentence, _number, word, tag):
    return word, tag


def dense(sentence, _number, word, tag):
    return sentence, word, tag


def sparse(sentence, number, word, tag):
    return "" if number else f"Sentence: {sentence}", word, "NN", tag


KAGGLE = ["Sentence #", "Word", "POS", "Tag"]
SHEETS = {
    "commas": sheet([], pair, blank=[]),
    "semicolons": sheet([["Wort", "Art"]], pair, blank=["", ""], delimiter=";"),
    "quoted tabs": sheet([["word", "tag"]], pair, blank=[], delimiter="\t"),
    "all quoted": sheet([], pair, blank=["", ""], delimiter="\t", quoting=csv.QUOTE_ALL),
    "numbers": sheet([["sentence_id", "words", "labels"]], dense),
    "numbers without names": sheet([], dense, delimiter="\t"),
    "numbers and empty rows": sheet([KAGGLE], sparse).replace("\n,of", "\n,,,\n,of"),
    "first rows": sheet([["An export"], [], KAGGLE], sparse),
    "index": sheet([["", "sent", "w", "t"]], lambda s, i, w, t: (9 * s + i, f"s{s}", w, t)),
    "number last": sheet([["tag", "token", "sentence"]], lambda s, _, w, t: (t, w, s)),
    "first rows, last": "Word\tTag\tSentence #\n"
    + sheet([], lambda s, i, w, t: (w, t, "" if i else s), delimiter="\t"),
    "documents": sheet([], lambda s, _, w, t: (f"doc{s}", 0, w, t)),
    "joined": "".join(sheet([KAGGLE], sparse, [each]) for each in SENTENCES),
}


@pytest.mark.parametrize("layout", SHEETS)
def test_a_spreadsheet_gives_its_sentences(run, layout):
    expected = run(train=rows_of(SENTENCES)).records()
    assert run(train=SHEETS[layout]).records() == expected
    assert "warning" not in run.messages


def test_sentence_numbers_after_the_words_need_no_known_name(run):
    expected = run(train=rows_of(SENTENCES * 2)).records()
    content = sheet([["w", "t", "nr"]], lambda s, _, w, t: (w, t, s), SENTENCES * 2)
    assert run(train=content).records() == expected
    feature = sheet([["w", "t", "nr"]], lambda s, _, w, t: (w, t, s % 2), SENTENCES * 2)
    assert len(labels(run(train=feature))) == 1


@pytest.mark.parametrize("content", ["name,age\nAda,36\nBo,7\n", "Oslo;Norway\nLima;Peru\n"])
def test_a_spreadsheet_of_something_else_is_refused(run, content):
    assert "no column looks like tags" in run(train=content, status=1).messages


@pytest.mark.parametrize(("name", "spell"), [("Tag", str), ("word_labels", ",".join)])
def test_a_sentence_in_each_row_as_on_kaggle(run, name, spell):
    rows = [f'{" ".join(words)},"{spell(tags)}"\n' for words, tags in PLAIN]
    expected = run(train=rows_of(PLAIN)).records()
    assert run(train=f"Sentence,{name}\n" + "".join(rows)).records() == expected


def lines(line, **more):
    return conll(line + "\n", sentences=PLAIN, **more)


LAYOUTS = {
    "tag first": lines("{tag}\t{word}"),
    "tag in the middle": lines("{word} {tag} NN"),
    "conll-2003": lines("{word} NNP B-NP {tag}"),
    "unknown names": "# An export\nMot\tEntité\tNote\n" + lines("{word}\t{tag}\t_"),
    "named over others": "word ner nested\n" + lines("{word} {tag} O"),
    "global.columns": "# global.columns = ID X FORM NER\n" + lines("{number}\tO\t{word}\t{tag}"),
    "comments": lines("{word}\t{tag}", before="## row\tMara left\n#Text=Mara left\n# note\n"),
    "comment of one word": lines("{word} {tag}", before="# note\n"),
    "a line of spaces": lines("{word}\t{tag}").replace("left\t", "left   "),
    "spaces and tabs": lines("{word} NN\t{tag}"),
    "further columns": lines("{word}\t{tag}").replace("B-LOC", "B-LOC\tQ585\tcity"),
    "document numbers": lines("doc7 0 {number} {word} {tag}"),
    "offsets": lines("{word}\t{number}\t{number}\t{tag}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_columns_are_found(run, layout):
    expected = run(train=rows_of(PLAIN)).records()
    assert run(train=LAYOUTS[layout]).records() == expected


@pytest.mark.parametrize(
    ("content", "tags"),
    [
        ("a -X- _ B-Full name\nb -X- _ O\nc -X- _ O\n", ["B-Full name", "O"]),
        ("Confidence NN B-NP\nin IN B-PP\n", ["B-NP", "B-PP"]),
        ("NN\tdog\nVB\truns\n", ["NN", "VB"]),
        ("Paris LOC\nis O\n", ["LOC", "O"]),
        (
            "".join(f"w{i}x l{i}x {'noun' if i % 3 else 'verb'}\n" for i in range(60)),
            ["noun", "verb"],
        ),
    ],
)
def test_other_kinds_of_tags(run, content, tags):
    assert run(train=content).manifest()["labels"] == tags


def test_two_columns_of_tags_need_the_flag(run):
    content = "1 a B-X O\n2 b I-X B-Y\n"
    assert (
        "columns 3 and 4 both look like the tags; choose with --tags"
        in run(train=content, status=1).messages
    )
    assert run("--tags=3", train=content).manifest()["labels"] == ["B-X", "I-X"]


@pytest.mark.parametrize("split", ["train", "predict"])
@pytest.mark.parametrize(
    "content",
    [
        "EU rejects it\nPeter is here\nWe like Paris\n",
        "EU rejects it .\n\nPeter is here .\n",
        "Hello world\nGood morning\n",
        "I like Paris\nI like Rome\n",
    ],
)
def test_plain_text_is_refused(run, split, content):
    assert "looks like plain text" in run("--labels=O", status=1, **{split: content}).messages


@pytest.mark.parametrize("content", ["New York B-LOC\na O\nb O\n", "1,000,O\na,O\nb,O\n"])
def test_a_line_whose_columns_have_shifted_is_refused(run, content):
    assert "line 1: this line has 3 columns" in run(train=content, status=1).messages


def test_json_rows_of_one_word_are_refused(run):
    content = json_lines([{"sentence_id": 0, "words": "a", "labels": "O"}] * 3)
    assert "one word in each row" in run(train=content, status=1).messages


@pytest.mark.parametrize(
    "content", ["1\ta\n2\tb\n", "word\na\nb\n", "id,text\n1,a b\n", "text\na b\n"]
)
def test_words_to_predict_are_found_without_tags(run, content):
    expected = run("--labels=O", predict="a\nb\n").records("predict")
    assert run("--labels=O", predict=content).records("predict") == expected


@pytest.mark.parametrize("row", [dense, sparse])
def test_no_sentence_is_cut_between_batches(run, row):
    draw = random.Random(0)
    lengths = [draw.randint(1, 30) for _ in range(3000)]
    sentences = [(["a"] * n, draw.choices(["B-X", "O"], k=n)) for n in lengths]
    header = KAGGLE if row is sparse else ["sentence_id", "word", "tag"]
    run("--threads=3", "--padding=false", train=sheet([header], row, sentences))
    assert labels(run) == [[int(tag == "O") for tag in tags] for _, tags in sentences]


@pytest.mark.parametrize("fault", ["a\n", "a\tB-Z\n"])
def test_skipping_is_advised_only_for_few_faults(run, fault):
    good, bad = "a\tO\nb\tO\n\n", f"a\tO\n{fault}\n"
    assert "--bad_rows=skip" in run("--labels=O", train=good * 60 + bad * 2, status=1).messages
    run("--labels=O", train=good * 6 + bad * 4, status=1)
    assert "--bad_rows" not in run.messages
    assert "3 of the 9 sentences around it" in run.messages


@pytest.mark.parametrize(
    ("names", "given", "expected"),
    [
        ("O,B-X,I-X", "B-X I-X O", "B-X I-X I-X I-X I-X I-X O O O"),
        ("B_X,I_X", "B_X", "B_X I_X I_X"),
        ("B-X,I-X,E-X,S-X", "S-X B-X E-X", "B-X I-X E-X B-X I-X I-X I-X I-X E-X"),
        ("B-X,I-X,L-X,U-X", "U-X L-X", "B-X I-X L-X I-X I-X L-X"),
        ("B,M,E,S", "S B M", "B M E B M M M M M"),
        ("B-X,I-X,S-X", "S-X", "B-X I-X I-X"),
        ("O,B,I", "B", "B I I"),
        ("B,S,NOUN", "S B", "S S S B B B"),
        ("O,B-X", "B-X", "B-X - -"),
        ("O,S-X", "S-X", "S-X - -"),
    ],
)
def test_one_entity_stays_one_over_all_pieces(run, names, given, expected):
    content = "".join(f"a.b\t{tag}\n" for tag in given.split())
    (found,) = labels(run(f"--labels={names}", "--label_all_tokens", train=content))
    assert " ".join([*names.split(","), "-"][tag] for tag in found) == expected


def test_the_manifest_has_what_model_garden_asks_of_labels(run):
    meta_data = run("--max_seq_length=9", train="a O\n").manifest()["meta_data"]
    assert (meta_data["label_type"], meta_data["label_shape"]) == ("int", [9])
