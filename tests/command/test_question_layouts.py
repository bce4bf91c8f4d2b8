"""The layouts that questions come in, and what `squad`, `answers` and `score` refuse."""

import csv
import gzip
import io
import json

import numpy as np
import pytest

CONTEXT = 'Zoë said "it\'s open",\nso the Shop opens at nine.'
START = CONTEXT.index("nine")
ASKED = {"id": "a", "question": "When?", "context": CONTEXT}
WINDOWS = ["--max_seq_length=32", "--max_query_length=4"]


def answered(text="nine", start=START, **more):
    return {**ASKED, "answers": {"text": [text], "answer_start": [start]}, **more}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(*rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def mrqa(text, start):
    detected = [{"text": text, "char_spans": [[start, start + len(text) - 1]]}]
    question = {"id": "x", "qid": "a", "question": "When?", "detected_answers": detected}
    paragraph = {"context": CONTEXT, "qas": [{**question, "answers": ["9 am", text]}]}
    return lines({"header": {"dataset": "Shops"}}, paragraph)


HUB_DETECTED = {"text": ["nine"], "char_spans": [{"start": [START], "end": [START + 3]}]}
NUMPY = (
    f"{{'text': array(['nine', \"it's\"],\n dtype=object), 'answer_start': array([{START}, 10])}}"
)
FLAT = {"answer_text": "nine", "answer_start": START}
LAYOUTS = {
    "csv": table({**ASKED, "answer_text": "nine", "answer_start": START}),
    "tsv": table({**ASKED, "answers.text": "nine", "answers.answer_start": START}, delimiter="\t"),
    "float start": table({**ASKED, "answer_text": "nine", "answer_start": float(START)}),
    "lists": table({**ASKED, "answers.text": ["nine", "at"], "answers.answer_start": [START, 3]}),
    "python cell": table(answered()),
    "numpy cell": table({**ASKED, "answers": NUMPY}),
    "numpy scalars": table(
        {**ASKED, "answers": f"{{'text': [np.str_('nine')], 'answer_start': [np.int32({START})]}}"}
    ),
    "float truth": table(answered(is_impossible=0.0)),
    "mrqa's keys left over": lines(
        answered(qid="b", detected_answers=[{"text": "Zoë", "char_spans": [[0, 2]]}])
    ),
    "other detected answers": lines(answered(detected_answers=["Zoë"])),
    "json cell": table({**ASKED, "answers": json.dumps([{"text": "nine", "answer_start": START}])}),
    "json keys": lines({"answer_start": START, **ASKED, "answer_text": "nine"}),
    "beside an empty list": lines({**ASKED, "answers": [], **FLAT}),
    "beside empty lists": table({**ASKED, **FLAT, "answers": {"text": [], "answer_start": []}}),
    "dotted keys": lines({**ASKED, "answers.text": ["nine"], "answers.answer_start": [START]}),
    "mrqa": mrqa("nine", START),
    "mrqa in another case": mrqa("NINE", START),
    "mrqa of the hub": lines({**ASKED, "answers": ["nine"], "detected_answers": HUB_DETECTED}),
}


@pytest.fixture
def train(wordpiece, tmp_path):
    """Returns the records, which are None after a failure, and the messages."""

    def run(text, *flags, status=0, through_pipe=False):
        (tmp_path / "questions").write_bytes(text.encode())
        path = "-" if through_pipe else "questions"
        common = [*WINDOWS, "--format=jsonl", "--noshuffle", "--quiet", "--output_dir=out"]
        stdin = gzip.compress(text.encode()) if through_pipe else b""
        line = ["squad", f"--train_file={path}", *common, *flags]
        messages = wordpiece(*line, stdin=stdin, status=status, cwd=tmp_path).stderr.decode()
        if status != 0:
            return None, messages
        records = (tmp_path / "out/train.jsonl").read_text().splitlines()
        return [json.loads(record) for record in records], messages

    return run


@pytest.fixture
def score(wordpiece, tmp_path):
    def run(text, status=0):
        (tmp_path / "truth").write_bytes(text.encode())
        (tmp_path / "predictions").write_text('{"a": "nine"}')
        return wordpiece("score", "truth", "predictions", status=status, cwd=tmp_path)

    return run


def reasons(tmp_path):
    return json.loads((tmp_path / "out/train.manifest.json").read_text())["reasons"]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_records_and_score(train, score, name):
    expected = train(lines(answered()))
    assert expected[0][0]["start_positions"] > 0
    assert train(LAYOUTS[name], "--strict") == expected
    assert json.loads(score(LAYOUTS[name]).stdout)["HasAns_exact"] == 100


def test_a_table_may_come_through_a_pipe(train):
    assert train(LAYOUTS["csv"], through_pipe=True) == train(LAYOUTS["csv"])


@pytest.mark.parametrize("text", ["[1]", "a\\b", 'it\'s "so"', "a\xa0b\U000e0001c", "{x}"])
def test_an_answer_in_a_cell_stays_as_it_is(train, text):
    row = answered(text, 4, context=f"See {text} here")
    flat = {**ASKED, "context": row["context"], "answer_text": text, "answer_start": 4}
    expected = train(lines(row), "--strict")
    assert train(table(row), "--strict") == expected
    assert train(table(flat), "--strict") == expected


def test_a_row_without_an_answer_is_impossible(train):
    cells = [("nine", START), ("", ""), ("", -1), ("[]", "[]"), ("NA", "NA")]
    rows = [{**ASKED, "answer_text": text, "answer_start": start} for text, start in cells]
    assert [record["is_impossible"] for record in train(table(*rows))[0]] == [0, 1, 1, 1, 1]


def test_an_empty_list_stands_beside_a_placeholder(train):
    others = [
        {"answer_text": "", "answer_start": 0},
        {"answer_text": "unanswerable", "answer_start": -1},
        {"answer_text": "NA", "answer_start": "NA"},
        {"answer": "unanswerable"},
        {**FLAT, "is_impossible": True},
    ]
    records, _ = train(lines(*({**ASKED, "answers": [], **keys} for keys in others)), "--strict")
    assert [record["is_impossible"] for record in records] == [1] * len(others)


def test_an_answer_without_a_start_beside_an_empty_list_is_reported(train, tmp_path):
    train(lines(answered(), {**ASKED, "answers": [], "answer_text": "nine"}))
    assert reasons(tmp_path)["start_by_search"] == 1


def test_a_table_needs_its_columns_and_whole_rows(train, tmp_path):
    assert '"question"' in train("query,context\nWhen?,At nine.\n", status=1)[1]
    ragged = LAYOUTS["csv"] + "b,Why?,Because,of,this,comma\r\n"
    assert "line 4" in train(ragged, status=1)[1]
    assert len(train(ragged, "--bad_rows=skip")[0]) == 1
    assert reasons(tmp_path) == {"ragged_row": 1}


@pytest.mark.parametrize(
    ("answers", "key"),
    [
        ({"answers": {"texts": ["nine"], "answer_starts": [START]}}, "texts"),
        ({"answers": [{"answer_text": "nine", "answer_start": START}]}, "answer_text"),
        ({"answers": "nine"}, "answers"),
        ({"answer_text": {"en": "nine"}}, "answer_text"),
        ({"answer_text": ["nine", {"en": "nine"}]}, "answer_text"),
        ({"answer_text": "nine", "answer_start": {"en": START}}, "answer_start"),
        ({"answer": "nine", "answer_start": START}, "answer"),
        ({"answers": [], "answer": "nine", "answer_start": START}, "answer"),
    ],
)
def test_answers_under_unknown_keys_are_an_error(wordpiece, train, score, tmp_path, answers, key):
    text = lines(answered(id="b"), {**ASKED, **answers})
    for message in train(text, status=1)[1], score(text, status=1).stderr.decode():
        assert "line 2" in message
        assert f'under "{key}"' in message
    wordpiece("squad", "--predict_file=questions", "--output_dir=out", cwd=tmp_path)


@pytest.mark.parametrize("value", ["none", 3, ["nine"], {"text": "nine", "char_spans": [{}]}])
def test_other_detected_answers_do_not_stop_a_prediction(wordpiece, tmp_path, value):
    (tmp_path / "questions").write_text(lines({**ASKED, "detected_answers": value}))
    wordpiece("squad", "--predict_file=questions", "--output_dir=out", cwd=tmp_path)
    assert json.loads((tmp_path / "out/eval.manifest.json").read_text())["records"] == 1


def test_nan_is_missing(train, tmp_path):
    nan = float("nan")
    gaps = [answered(question=nan), answered(context=nan), answered(nan), answered(answers=nan)]
    assert len(train(lines(answered(is_impossible=nan), answered(question="NaN"), *gaps))[0]) == 2
    assert reasons(tmp_path) == {"no_question": 1, "no_context": 1, "no_answer": 2}


def test_meta_data_has_a_step_beside_the_overlap(train, tmp_path):
    train(lines(answered()), "--doc_overlap=5")
    manifest = json.loads((tmp_path / "out/train.manifest.json").read_text())
    assert manifest["meta_data"]["doc_stride"] == 32 - 4 - 3 - 5
    assert "doc_stride" not in manifest["settings"]


def test_answers_notices_other_questions(wordpiece, tmp_path):
    padding = {"title": "x" * 2000}  # So that there are several batches.
    rows = [{**ASKED, "id": i, "question": f"Why {i}?", **padding} for i in range(600)]
    (tmp_path / "asked").write_text(lines(*rows))
    wordpiece("squad", "--predict_file=asked", *WINDOWS, "--output_dir=.", cwd=tmp_path)
    np.save(tmp_path / "logits.npy", np.zeros((len(rows), 2, 32), np.float32))

    def answer(text, status):
        (tmp_path / "other").write_text(text)
        files = ["--predict_file=other", "--logits=logits.npy", "--manifest=eval.manifest.json"]
        return wordpiece("answers", *files, status=status, cwd=tmp_path).stderr

    answer(table(*rows), 0)
    edited = {**rows[-1], "context": CONTEXT.replace("nine", "ten")}
    for other in [rows[1], rows[0], *rows[2:]], [*rows[:-1], edited]:
        assert b"is not the file" in answer(lines(*other), 1)
    manifest = json.loads((tmp_path / "eval.manifest.json").read_text())
    del manifest["fingerprint"]
    (tmp_path / "eval.manifest.json").write_text(json.dumps(manifest))
    answer(lines(*reversed(rows)), 0)


def test_model_overrides_the_vocabulary_that_a_manifest_names(wordpiece, tmp_path):
    (tmp_path / "asked").write_text(lines(ASKED))
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\nnine\n")
    flags = ["--predict_file=asked", *WINDOWS, "--output_dir=."]
    wordpiece("squad", *flags, "--model=vocab.txt", cwd=tmp_path)
    (tmp_path / "vocab.txt").rename(tmp_path / "moved.txt")
    np.save(tmp_path / "logits.npy", np.zeros((1, 2, 32), np.float32))
    flags += ["--logits=logits.npy", "--manifest=eval.manifest.json"]
    wordpiece("answers", *flags, cwd=tmp_path, status=1)
    wordpiece("answers", *flags, "--model=moved.txt", cwd=tmp_path)
