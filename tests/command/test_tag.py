"""`wordpiece tag`: its layouts, its two recipes, spans, and bad input."""

import gzip
import json
import random

import pytest
from test_classify import CLS, SEP, A, B, C, Run, json_lines, table

UNK, DOT = 100, 1012
SENTENCES = [(["#a", "b.c", "café"], ["B-X", "I-X", "O"]), (["#", '"'], ["O", "B-Y"])]
ROWS = [{"tokens": words, "ner_tags": tags} for words, tags in SENTENCES]


def conll(line="{word}\t{tag}\n", before="", after="\n", sentences=SENTENCES):
    return "".join(
        before
        + "".join(
            line.format(number=number, word=word, tag=tag)
            for number, (word, tag) in enumerate(zip(*sentence, strict=True), 1)
        )
        + after
        for sentence in sentences
    )


def tag_run(wordpiece, folder):
    return Run(lambda _, *flags, **more: wordpiece("tag", *flags, **more), folder)


@pytest.fixture
def run(wordpiece, tmp_path):
    return tag_run(wordpiece, tmp_path)


def labels(run, split="train"):
    """Those of the text, without special tokens and padding."""
    return [each["label_ids"][1 : sum(each["input_mask"]) - 1] for each in run.records(split)]


def reported(run, split="train"):
    return [(line["id"], line["reason"]) for line in run.lines(f"{split}.report.jsonl")]


CONLLU = "{number}\t{word}\t_\t{tag}\t_\t_\t0\tdep\t_\t_\n"
LAYOUTS = {
    "spaces": conll("{word}  NN {tag} \n", before="-DOCSTART- -X- O\n\n"),
    "docstart alone": conll(before="-DOCSTART-\tO\n", after=""),
    "lone tabs": conll(after="\t\n\n"),
    "no last line end": conll().rstrip(),
    "crlf": "\ufeff" + conll().replace("\n", "\r\n"),
    "cr": conll().replace("\n", "\r"),
    "utf-16": conll().encode("utf-16"),
    "gzip": gzip.compress(conll().encode()),
    "header": "word\ttag\n" + conll(),
    "multiconer": conll("{word} _ _ {tag}\n", before="# id 7 domain=en\n"),
    "uner": conll("{number}\t{word}\t{tag}\t-\t-\n", before="# text = a\n"),
    "conllu": conll(
        CONLLU,
        before="# sent_id = 1\n" + CONLLU.format(number="1-2", word="du", tag="_"),
        after=CONLLU.format(number="8.1", word="is", tag="V") + "\n",
    ),
    "json lines": json_lines(ROWS),
    "json array": json.dumps(ROWS, indent=1),
    "pandas": table(SENTENCES, ("tokens", "ner_tags")),
    "numpy": table(
        [[str(x).replace("', ", "' ") for x in s] for s in SENTENCES], ("words", "tags")
    ),
    "tsv": table([map(" ".join, each) for each in SENTENCES], ("tokens", "tags"), delimiter="\t"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_records(run, layout):
    expected = run(train=conll()).records()
    assert labels(run) == [[0, -1, 2, -1, -1, 3], [3, 1]]
    assert run(train=LAYOUTS[layout]).records() == expected
    assert run.manifest()["labels"] == ["B-X", "B-Y", "I-X", "O"]


LONG = "a B-X\nb.c I-X\n\u200b O\na.b.c O\nc O\n"


def test_model_garden_goes_on_in_the_next_record(run):
    run("--max_seq_length=5", train="c O\n\n" + LONG)
    assert run.ids()[1:] == [[CLS, A, SEP], [CLS, B, DOT, C, SEP], [CLS, UNK, UNK, C, SEP]]
    assert run.feature("label_ids")[1:3] == [[-1, 0, -1, -1, -1], [-1, 1, -1, -1, -1]]
    assert run.feature("sentence_id") == [0, 1, 1, 1]
    assert run.feature("sub_sentence_id") == [0, 0, 1, 2]


def test_run_ner_cuts_and_says_so(run):
    run("--max_seq_length=5", "--recipe=run_ner", "--names=huggingface", train=LONG)
    assert run.records() == [
        {
            "input_ids": [CLS, A, B, DOT, SEP],
            "attention_mask": [1] * 5,
            "token_type_ids": [0] * 5,
            "labels": [-100, 0, 1, -100, -100],
        }
    ]
    assert reported(run) == [("line 1", "truncated"), ("line 1", "word_without_tokens")]
    assert run.manifest()["reasons"]["words_cut"] == 2


@pytest.mark.parametrize("recipe", ["model_garden", "run_ner"])
def test_later_pieces_are_inside_if_that_tag_exists(run, recipe):
    flags = (f"--recipe={recipe}", "--label_all_tokens", "--labels=O,B-X,I-X,B-Y")
    ignored = -100 if recipe == "run_ner" else -1
    assert labels(run(*flags, train="a.b B-X\na. B-Y\nb. O\n")) == [[1, 2, 2, 3, ignored, 0, 0]]


def test_huggingface_names_ignore_with_minus_100(run):
    run("--names=huggingface", "--max_seq_length=5", train="a. O\n")
    assert run.feature("labels") == [[-100, 0, -100, -100, -100]]


def test_numbers_keep_their_value_and_labels_names_them(run):
    rows = json_lines([{"tokens": ["a.", "b"], "ner_tags": [1, 10]}])
    assert labels(run(train=rows)) == [[1, -1, 10]]
    assert run.manifest()["meta_data"]["num_labels"] == 11
    assert "--labels" in run("--label_all_tokens", train=rows, status=1).messages
    rows = rows.replace("10", "0")
    assert labels(run("--labels=O,B-X,I-X", "--label_all_tokens", train=rows)) == [[1, 2, 0]]


def test_words_to_predict_need_no_tags(run):
    run(train="a O\nb B-X\n", predict="a\nb\n\nc\n")
    assert labels(run, "predict") == [[0, 0], [0]]
    run(train="a O\nb B-X\n", predict="a O\nb B-Z\n")
    assert reported(run, "predict") == [("line 1", "unknown_tag")]


@pytest.mark.parametrize(
    ("flag", "name"), [("--names=huggingface", "labels"), ("--recipe=run_ner", "label_ids")]
)
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a\nb\n", [-100, -100]),
        ("a O\nb B-Z\n", [1, -100]),
        ('{"text": "a b"}\n', [-100, -100]),
        ('{"text": "a b", "spans": []}\n', [1, 1]),
    ],
)
def test_only_model_garden_gets_a_class_for_an_unknown_tag(run, flag, name, content, expected):
    run(flag, "--labels=B-X,O", predict=content)
    assert run.records("predict")[0][name][1:3] == expected


@pytest.mark.parametrize(
    ("spans", "expected", "reasons"),
    [
        ([[2, 10, "X"], [11, 12, "X"]], "O B-X I-X B-X", []),
        ([{"start": 1, "end": 8, "label": "X"}], "O B-X O O", []),
        ([{"start_offset": 0, "end_offset": 1, "labels": ["X"]}], "B-X O O O", []),
        ([[3, 9, "X"]], "O B-X I-X O", ["span_inside_piece"]),
        ([[8, 12, "X"], [2, 7, "X"], [2, 10, "X"]], "O B-X I-X O", ["spans_overlap"]),
        ([[1, 2, "X"], [4, 4, "X"]], "O O O O", ["span_without_word"]),
        ([], "O O O O", []),
    ],
)
def test_spans_become_bio_tags(run, spans, expected, reasons):
    names = ["O", "B-X", "I-X"]
    row = {"text": "😀 cafés is a", "spans": spans}
    (found,) = labels(
        run(f"--labels={','.join(names)}", "--offsets=chars", train=json_lines([row]))
    )
    assert " ".join(names[tag] for tag in found if tag >= 0) == expected
    assert [reason for _, reason in reported(run)] == reasons


def test_spans_bring_both_their_tags(run):
    run(train=table([("a b", [[0, 1, "X"]])], ("text", "entities")))
    assert (run.manifest()["labels"], labels(run)) == (["B-X", "I-X", "O"], [[0, 2]])


GOOD_TEXT = '{"text": "a", "spans": []}\n'


@pytest.mark.parametrize(
    ("content", "message", "reason"),
    [
        ("a O\n\nb O\nc\n", "line 4: this line has 1 column, but most have 2", "ragged_row"),
        ("a\nb O\n\nc O\n", "line 1: this line has 1 column", "ragged_row"),
        ("a O\n\nb O\nc Z\n", 'line 4: the tag "Z" is unknown', "unlisted_tag"),
        (
            '{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a", "b"], "tags": ["O"]}',
            "line 2: the sentence has 2 words but 1 tag",
            "uneven_lists",
        ),
        (
            GOOD_TEXT + '{"text": "é", "spans": [[0, 2, "X"]]}',
            "line 2: the span from 0 to 2 is not in the text, which has 1",
            "span_out_of_range",
        ),
    ],
)
def test_a_fault_has_its_file_and_line_or_is_skipped(run, content, message, reason):
    assert f"train.txt, {message}" in run("--labels=O,B-X", train=content, status=1).messages
    assert len(run("--labels=O,B-X", "--bad_rows=skip", train=content).records()) == 1
    assert [each for _, each in reported(run)] == [reason]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("tokens,tags\n['a' ... 'b'],['O' ... 'O']\n", "line 2: expected a list of words"),
        ("a\nb\n", "has no tags"),
        (GOOD_TEXT + '{"spans": [[0, 1, "X"]]}', 'line 2: this row has no key "text"'),
        (GOOD_TEXT + '{"text": "a", "spans": [[0, 1]]}', 'line 2: span 1 has no "label"'),
        ('{"tokens": [["a"]], "tags": ["O"]}', "line 1: expected a list of words"),
    ],
)
def test_what_is_no_tagged_text_is_refused(run, content, message):
    assert message in run(train=content, status=1).messages


@pytest.mark.parametrize(
    "content",
    [
        "a O\nb B-geo\n",
        "a noun\nb verb\n\nc noun\n",
        "1 a O\n2 b O\n",
        json_lines([{"tokens": ["a"], "tags": ["O"]}] * 2),
        "tokens,tags\na,O\nb,O\na b,O O\n",
    ],
)
def test_short_sentences_get_no_warning(run, content):
    assert "warning" not in run(train=content).messages


def test_no_word_is_lost_between_batches_threads_and_splits(run):
    rng = random.Random(0)
    words = [rng.choices(["a", "b.c", "#"], k=rng.randint(1, 30)) for _ in range(4000)]
    sentences = [(each, rng.choices("0123", k=len(each))) for each in words]
    content = "".join(
        conll("{number}\t{word}\t{tag}\n", f"# sent_id = s{i}\n", sentences=[sentence])
        for i, sentence in enumerate(sentences)
    )
    run(
        "--max_seq_length=16", "--threads=3", "--keep=sent_id", "--eval_fraction=.25", train=content
    )
    assert run.manifest("eval")["examples"] == 1000
    found = [[] for _ in sentences]
    for record in run.records() + run.records("eval"):
        assert record["sent_id"] == f"s{record['sentence_id']}"
        found[record["sentence_id"]] += [str(tag) for tag in record["label_ids"] if tag >= 0]
    assert found == [tags for _, tags in sentences]


@pytest.mark.parametrize("flag", ["--format=tfrecord", "--format=npy", "--names=huggingface"])
def test_inspect_shows_each_tag_beside_its_token(run, wordpiece, flag):
    run(flag, train="Paris B-LOC\na. O\n")
    files = [run.out / file["name"] for file in run.manifest()["files"]]
    shown = wordpiece("inspect", "--show=1", *files).stdout
    assert b"tokens: [CLS] paris/B-LOC a/O . [SEP]\n" in shown


def test_the_summary_names_the_columns(run):
    assert "words in column 1, tags in column 2;" in run(train=conll()).messages
    assert (
        'words in column "tokens", tags in column "ner_tags";'
        in run(train=json_lines(ROWS)).messages
    )
    spans = json_lines([{"entities": [[0, 1, "X"]], "text": "a b"}])
    assert 'text in column "text", spans in column "entities";' in run(train=spans).messages


# ---- Long files, whose plain lines take a faster way than the others

ODD_WORDS = ["a", "b", "#", "#a", "-", "-DOCSTAR", "-" * 12, "ﬁ", "x" * 70, "[SEP]", "\x01", "b.c"]
# Pairs that differ only in a byte that the cache of tags does not hash.
ALIKE_TAGS = ["O", "B-X", "I-X", "B-LOC", "B-LAC", "B-a-long-kind-of-name", "B-a-lung-kind-of-name"]
PLAIN_LINES = {
    "tabs": "{word}\t{tag}",
    "spaces": "{word} NN {tag}",
    "numbered": "{number}\t{word}\t{tag}\t-\t-",
    "wide": "{word}" + "\t_" * 250 + "\t{tag}",
}


def random_sentences(words, lengths):
    draw = random.Random(0)
    return [(["a", *draw.choices(words, k=n)], draw.choices(ALIKE_TAGS, k=n + 1)) for n in lengths]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", PLAIN_LINES)
def test_a_blank_at_the_end_of_each_line_changes_nothing(run, layout, ending):
    sentences = random_sentences(ODD_WORDS, [*range(30), 1100, *range(30)])
    results = []
    for blank in ("", " "):
        text = conll(PLAIN_LINES[layout] + blank + ending, after=ending, sentences=sentences)
        run("--recipe=run_ner", "--max_seq_length=2048", "--padding=false", train=text)
        results.append((run.records(), run.lines("train.report.jsonl")))
    assert len(results[0][0]) == len(sentences)
    assert results[0] == results[1]


@pytest.mark.parametrize("threads", [1, 3])
def test_each_word_keeps_its_tag_through_many_batches(run, threads):
    sentences = random_sentences(["a", "b"], [n % 40 for n in range(1500)])
    run(f"--threads={threads}", "--padding=false", train=conll(sentences=sentences))
    ids = [[{"a": A, "b": B}[word] for word in words] for words, _ in sentences]
    assert [row[1:-1] for row in run.ids()] == ids
    assert labels(run) == [[sorted(ALIKE_TAGS).index(tag) for tag in tags] for _, tags in sentences]


def test_a_fault_among_plain_lines_gets_its_line(run):
    lines = ["a\tO\n"] * 5000
    lines[3210] = "a\n"
    assert "line 3211: this line has 1 column" in run(train="".join(lines), status=1).messages
    lines[3210] = "a\tB-X\n"
    run("--labels=O", train="".join(lines), status=1)
    assert 'line 3211: the tag "B-X" is unknown' in run.messages


def test_the_report_gives_the_line_that_is_ragged(run):
    run("--bad_rows=skip", train=conll() + "a\tO\nb\tO\nc\nd\n")
    assert reported(run) == [("line 10", "ragged_row")]


@pytest.mark.parametrize("comment", ["# sent_id = a=1", "# sent_id=a=1", "#sent_id\t=  a=1"])
def test_the_id_of_a_sentence_may_be_spaced_in_any_way(run, comment):
    run("--keep=sent_id", train=conll(CONLLU, before=f"{comment}\n# sent_ids = b\n"))
    assert run.feature("sent_id") == ["a=1", "a=1"]


def test_texts_without_the_key_of_the_spans_are_counted(run):
    rows = [{"text": "a", "spans": [[0, 1, "X"]]}, {"text": "b", "spans": []}]
    assert "without the key" not in run(train=json_lines(rows)).messages
    rows.append({"text": "c", "entities": [[0, 1, "X"]]})
    assert "without the key" in run(train=json_lines(rows)).messages


@pytest.mark.parametrize(
    ("command", "content", "noun"),
    [("tag", conll(), "sentence"), ("classify", "text,label\na,x\nb,y\n", "row")],
)
def test_a_share_that_leaves_a_split_empty_is_named(wordpiece, tmp_path, command, content, noun):
    flags = "--train_file=-", "--eval_fraction=0.000001", f"--output_dir={tmp_path}"
    messages = wordpiece(command, *flags, stdin=content, status=1).stderr.decode()
    assert f"--eval_fraction leaves no {noun} for the eval split" in messages


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("late", ["NO", "B-Y ", "B-Y\r", "B-X\vO"])
@pytest.mark.parametrize("after", ["", "\n", "\n\n" + "a\tO\n" * 40])
def test_a_tag_that_first_comes_late_is_learned(run, separator, late, after):
    text = "a\tO\nb\tB-X\n\n" * 14000 + f"c\t{late}{after}"
    run("--threads=1", "--padding=false", train=text.replace("\t", separator))
    assert run.manifest()["labels"] == sorted(["B-X", "O", late.strip()])


@pytest.mark.parametrize("later", ["", "word\n"])
def test_the_error_is_for_the_first_fault_even_if_its_tag_is_known(run, later):
    good = "a\tO\n\n" * 30000
    run("--threads=1", train=good + "a\tb\tO\n" + good + later, status=1)
    assert "line 60001: this line has 3 columns" in run.messages
