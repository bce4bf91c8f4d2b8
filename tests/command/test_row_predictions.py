"""`answers` and `score` for classes, floats and tags."""

import json
import random

import numpy as np
import pytest

MODEL = "--model=bert-base-multilingual-cased"


class Run:
    """Converts a file, and keeps what the later steps need."""

    def __init__(self, wordpiece, folder):
        self.wordpiece = lambda *args, **more: wordpiece(*args, cwd=folder, **more)
        self.folder = folder

    def convert(self, command, data, *flags, files=("train", "eval")):
        if not isinstance(data, str):
            data = "".join(json.dumps(row) + "\n" for row in data)
        (self.folder / "data").write_text(data)
        inputs = [f"--{split}_file=data" for split in files]
        self.wordpiece(command, *inputs, MODEL, "--format=npy", "--output_dir=out", *flags)
        return self

    def perfect_logits(self):
        """Where nothing is to be learned, they are noise."""
        manifest = json.loads((self.folder / "out/eval.manifest.json").read_text())
        labels = np.load(self.folder / "out/eval.label_ids.npy")
        count = manifest["meta_data"]["num_labels"]
        noise = np.random.default_rng(0).integers(count, size=labels.shape)
        return 20 * np.eye(count, dtype=np.float32)[np.where(labels < 0, noise, labels)]

    def answer(self, logits, *flags, status=0):
        np.save(self.folder / "logits.npy", np.asarray(logits, np.float32))
        files = ["--predict_file=data", "--logits=logits.npy", "--output_dir=out"]
        self.messages = self.wordpiece("answers", *files, *flags, status=status).stderr.decode()
        if status != 0:
            return self.messages
        lines = (self.folder / "out/predictions.jsonl").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def score(self, *flags, status=0):
        result = self.wordpiece("score", "data", "out/predictions.jsonl", *flags, status=status)
        return result.stderr.decode() if status else json.loads(result.stdout)

    def edit(self, name, change):
        path = self.folder / name
        path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


@pytest.fixture
def run(wordpiece, tmp_path):
    return Run(wordpiece, tmp_path)


# ---- Classes

REVIEWS = "id,text,label\na,A joy,pos\nb,Dull,neg\nc,Who knows,\nd,Very slow,neg\n"


def test_each_row_has_a_line_with_its_class_and_kept_columns(run):
    run.convert("classify", REVIEWS, "--keep=id,label")
    first, _, skipped, last = run.answer(np.log([[1, 3], [1, 1], [1, 4]]))
    assert first == {
        "row": 0,
        "id": "a",
        "input_label": "pos",
        "label": "pos",
        "probabilities": {"neg": 0.25, "pos": 0.75},
    }
    assert skipped == {"row": 2, "id": "c", "input_label": "", "skipped": True}
    assert last["label"] == "pos"
    scores = run.score()
    figures = [scores[key] for key in ("accuracy", "macro_f1", "matthews", "total", "skipped")]
    assert figures == pytest.approx([200 / 3, 200 / 3, 50, 3, 1])
    assert scores["classes"]["neg"] == pytest.approx(
        {"precision": 100, "recall": 50, "f1": 200 / 3, "support": 2}
    )


def test_the_manifest_is_that_of_the_file(run):
    (run.folder / "other").write_text(REVIEWS)
    run.convert("classify", REVIEWS, "--train_file=other", "--eval_file=other", files=["predict"])
    assert [line["label"] for line in run.answer([[1, 0]] * 4)] == ["neg"] * 4
    assert run.score()["total"] == 3


def test_windows_are_pooled(run):
    rows = [{"text": "a b c d", "label": "x"}, {"text": "a", "label": "y"}]
    run.convert("classify", rows, "--max_seq_length=4", "--doc_stride=2")
    long, short = run.answer(np.log([[9, 1], [3, 7], [1, 9]]))
    assert long["probabilities"] == pytest.approx({"x": 0.6, "y": 0.4})
    assert short["label"] == "y"


def test_a_holdout_leaves_the_training_rows_unscored(run):
    rows = [{"text": f"row {i}", "label": i % 3} for i in range(40)]
    run.convert("classify", rows, "--eval_fraction=0.25", "--seed=7", files=["train"])
    logits = run.perfect_logits()
    assert len(run.answer(logits)) == 40
    scores = run.score()
    assert (scores["accuracy"], scores["total"]) == (100, len(logits))
    run.answer(logits, "--labels=a,b,c")  # The data's numbers are then places.
    assert run.score()["classes"]["c"]["f1"] == 100


def test_a_spreadsheets_total_is_passed_over(run):
    run.convert("classify", "text,label\na,1\nb,0\nc,1\nd,1\nTotal,3\n")
    assert run.answer(run.perfect_logits())[-1] == {"row": 4, "skipped": True}
    assert run.score()["accuracy"] == 100


@pytest.mark.parametrize(
    ("rows", "flag"),
    [
        ([{"text": "p", "label": ["a"]}, {"text": "q", "label": ["a", "b"]}], "--multi_label"),
        ([{"text": "p", "a": 1, "b": 0}, {"text": "q", "a": 1, "b": 1}], "--label=a,b"),
    ],
)
def test_sets(run, rows, flag):
    lines = run.convert("classify", rows, flag).answer([[2, 0], [-1, 3]])
    assert [line["labels"] for line in lines] == [["a"], ["b"]]
    assert lines[0]["probabilities"]["b"] == 0.5
    scores = run.score()
    assert [scores["accuracy"], scores["macro_f1"], scores["micro_f1"]] == pytest.approx(
        [50, 250 / 3, 80]
    )


def test_floats(run):
    rows = [{"text": f"row {x}", "label": x, "other": -x} for x in (0.5, 1.5, 2.5)]
    assert run.convert("classify", rows).answer([0, 1, 5])[2] == {"row": 2, "value": 5}
    assert run.score() == pytest.approx({"pearson": 500 / 28**0.5, "spearman": 100, "total": 3})
    run.convert("classify", rows, "--label=label,other")
    assert run.answer([[0, 1], [1, 1], [2, 1]])[0]["values"] == {"label": 0, "other": 1}
    columns = run.score()["columns"]
    assert columns["label"]["pearson"] == pytest.approx(100) and columns["other"]["pearson"] is None


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        (np.zeros((2, 2)), "2 windows, but there are 3"),
        (np.zeros((4, 2)), "4 windows, but there are 3"),
        (np.zeros((3, 5)), "the shape must be [records, 2]"),
        ([[0, 0], [0, np.nan], [0, 0]], "record 1: a logit is NaN"),
    ],
)
def test_logits_that_do_not_fit_are_refused(run, logits, message):
    assert message in run.convert("classify", REVIEWS).answer(logits, status=1)
    assert not (run.folder / "out/predictions.jsonl").exists()


def test_rows_in_another_order_are_refused(run):
    run.convert("classify", REVIEWS).edit("data", lambda lines: [lines[0], *lines[:0:-1]])
    assert "in another order" in run.answer(np.zeros((3, 2)), status=1)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("out/predictions.jsonl", lambda lines: lines[:-1], "fewer lines"),
        ("out/predictions.jsonl", lambda lines: lines[::-1], "row 3 stands where row 0 belongs"),
        ("out/predictions.jsonl", lambda lines: ['{"row": 0}\n', *lines[1:]], "has no label"),
        ("data", lambda lines: lines[:-1], "more lines"),
        ("data", lambda lines: [lines[0], *["z,z,other\n"] * 4], "has none of the labels"),
    ],
)
def test_predictions_for_other_data_are_refused(run, name, change, message):
    run.convert("classify", REVIEWS).answer(np.zeros((3, 2)))
    run.edit(name, change)
    assert message in run.score(status=1)


# ---- Tags

WORDS = ["Zoë", "Lovelace", "saw", "Tiruchirappalli", "Reykjavík", "."]
SCHEMES = [
    ["B-PER", "I-PER", "O", "B-LOC", "B-LOC", "O"],
    ["B-PER", "E-PER", "O", "S-LOC", "S-LOC", "O"],
]


def conll(tags, copies=1):
    lines = "".join(f"{word}\t{tag}\n" for word, tag in zip(WORDS, tags, strict=True))
    return (lines + "\n") * copies


@pytest.mark.parametrize("tags", SCHEMES)
@pytest.mark.parametrize("flag", ["--max_seq_length=7", "--label_all_tokens"])
def test_words_get_their_tags_back_also_across_records(run, tags, flag):
    every = [*sorted({*SCHEMES[0], *tags}), "I-LOC", *["E-LOC"] * ("E-PER" in tags)]
    run.convert("tag", conll(tags, 2), flag, "--labels=" + ",".join(every))
    _, line = run.answer(run.perfect_logits())
    assert (line["words"], line["tags"]) == (WORDS, tags)
    assert line["entities"][0] == {
        "label": "PER",
        "text": "Zoë Lovelace",
        "score": 1,
        "start": 0,
        "end": 12,
        "start_word": 0,
        "end_word": 2,
    }
    assert [each["text"] for each in line["entities"][1:]] == WORDS[3:5]
    assert run.score()["f1"] == 100


def test_words_that_were_cut_off_count_as_missed(run):
    run.convert("tag", conll(SCHEMES[0]), "--recipe=run_ner", "--max_seq_length=7")
    (line,) = run.answer(run.perfect_logits())
    assert line["tags"][-2:] == [None, None]
    scores = run.score()
    assert scores["precision"] == 100 and scores["types"]["LOC"]["recall"] == 0
    run.edit("data", lambda lines: ["Ada\tB-PER\n", *lines[1:]])
    assert "line 1: out/predictions.jsonl has other words" in run.score(status=1)


@pytest.mark.parametrize(
    ("recipe", "blank"), [("run_ner", "\n\n"), ("run_ner", "\u200b"), ("model_garden", "")]
)
def test_a_word_without_pieces_does_not_split_an_entity(run, recipe, blank):
    row = {"tokens": ["Ada", blank, "King", ""], "tags": ["B-P", "I-P", "I-P", "I-P"]}
    (line,) = run.convert("tag", [row], f"--recipe={recipe}").answer(run.perfect_logits())
    assert line["tags"] == ["B-P", None, "I-P", None]
    assert [each["text"] for each in line["entities"]] == [f"Ada {blank} King"]
    scores = run.score()
    assert (scores["f1"], scores["accuracy"], scores["support"]) == (100, 100, 1)


def test_a_type_in_two_spellings_is_one_entity(run):
    run.convert("tag", [{"tokens": ["Ada", "King", "left"], "tags": ["B-PER", "I-per", "O"]}])
    (line,) = run.answer(run.perfect_logits())
    assert [(each["label"], each["text"]) for each in line["entities"]] == [("PER", "Ada King")]
    scores = run.score()
    assert (scores["f1"], scores["support"]) == (100, 1)


def test_spaces_around_a_word_do_not_make_it_another(run):
    run.convert("tag", "1,Ada,B-PER\n1,left,O\n1,us,O\n")
    run.answer(run.perfect_logits())
    run.edit("data", lambda lines: [line.replace(",", ", ") for line in lines])
    assert run.score()["f1"] == 100


def test_tags_that_are_numbers_need_names_for_entities(run):
    run.convert("tag", [{"tokens": WORDS, "ner_tags": [1, 2, 0, 1, 1, 0]}])
    (line,) = run.answer(run.perfect_logits())
    assert line["tags"] == [1, 2, 0, 1, 1, 0] and "entities" not in line
    assert "--labels" in run.messages and "--labels" in run.score(status=1)
    assert len(run.answer(run.perfect_logits(), "--labels=O,B-X,I-X")[0]["entities"]) == 3
    assert run.score("--labels=O,B-X,I-X")["support"] == 3


SCRIPTS = [
    "abcdefghijklmnoéüß",
    "абвгдежзиклмно",
    "アイウカキクサシスのはをにで",
    "東京都大学生日本",
    "กขคงจนมยรลวสอา",
    "ابتجدرسعلمنهوي",
    "कखगजतदनपमरलसह",
    "가나다서울한국",
    "😀𠮷",
    ".,-()",
]


def random_text(rng):
    words = ("".join(rng.choices(rng.choice(SCRIPTS), k=rng.randint(1, 7))) for _ in range(25))
    return "".join(word + rng.choice(["", " ", " ", "\u00a0 ", "\n"]) for word in words)


def random_spans(rng, pieces):
    spans = []
    at = rng.randrange(4)
    while at < len(pieces):
        last = min(at + rng.randrange(5), len(pieces) - 1)
        spans.append([pieces[at][0], pieces[last][1], rng.choice(["A", "B"])])
        at = last + 1 + rng.choice([0, 0, 1, 3, 8])
    return spans


@pytest.mark.parametrize("flags", [[], ["--label_all_tokens"]])
@pytest.mark.parametrize("length", [24, 256])
def test_random_spans_on_the_edges_of_pieces_come_back(run, flags, length):
    rng = random.Random(length)
    rows = [{"text": random_text(rng)} for _ in range(150)]
    (run.folder / "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    encoded = run.wordpiece(
        "encode", "texts.jsonl", "--text=text", MODEL, "--format=jsonl", "--offsets=chars"
    )
    for row, line in zip(rows, encoded.stdout.splitlines(), strict=True):
        pieces = [span for span in json.loads(line)["offsets"] if span[0] < span[1]]
        row["spans"] = random_spans(rng, pieces)
    run.convert("tag", rows, f"--max_seq_length={length}", "--offsets=chars", *flags)
    for row, line in zip(rows, run.answer(run.perfect_logits()), strict=True):
        found = [[each[key] for key in ("start", "end", "label")] for each in line["entities"]]
        assert found == row["spans"]
        assert all(row["text"][e["start"] : e["end"]] == e["text"] for e in line["entities"])
    assert ("--label_all_tokens" in run.messages) == (not flags)
    assert run.score()["f1"] == 100


def test_with_all_tokens_labelled_the_files_spans_have_no_say(run):
    rows = [{"text": "Tiruchirappalli", "spans": [[0, 2, "X"]]}]
    run.convert("tag", rows, "--label_all_tokens", "--labels=O,B-X,I-X")
    logits = np.eye(3)[[[0, 1] + [2] * 126]]
    assert [each["text"] for each in run.answer(logits)[0]["entities"]] == ["Tiruchirappalli"]
    assert run.score()["f1"] == 0
