"""`answers` and `score`."""

import json

import numpy as np
import pytest

LENGTH = 80
FIRST_ID = 1_000_000_000


def write_squad(path, context, **answers):
    questions = [
        {"id": key, "question": "q", "answers": [{"text": t, "answer_start": 0} for t in texts]}
        for key, texts in answers.items()
    ]
    path.write_text(
        json.dumps({"data": [{"paragraphs": [{"context": context, "qas": questions}]}]})
    )
    return path


def pointing_at(first, last):
    logits = np.zeros((1, 2, LENGTH), np.float32)
    logits[0, 0, 3 + first] = logits[0, 1, 3 + last] = 9
    return logits


@pytest.fixture
def answer(wordpiece, tmp_path):
    def run(context, logits, *flags, status=0):
        data = write_squad(tmp_path / "dev.json", context, q=["x"])
        with (tmp_path / "logits").open("wb") as file:
            if isinstance(logits, list):
                file.write("\n".join(map(json.dumps, logits)).encode())
            else:
                np.save(file, logits)
        line = [f"--predict_file={data}", "--logits=logits", f"--max_seq_length={LENGTH}", *flags]
        result = wordpiece("answers", *line, status=status, cwd=tmp_path)
        if status != 0:
            return result.stderr.decode()
        best = json.loads((tmp_path / "nbest_predictions.json").read_text())["q"][0]
        assert context[best["start"] : best["end"]] == best["text"]
        return json.loads((tmp_path / "predictions.json").read_text())["q"]

    return run


@pytest.mark.parametrize("dialect", ["bert", "huggingface"])
@pytest.mark.parametrize(
    ("context", "first", "last", "text"),
    [
        ("龘北京大学", 1, 2, "北京"),
        ("서울에서", 0, 4, "서울"),
        ("Le Cafe\u0301 noir", 1, 1, "Cafe\u0301"),
        ("in New\r\n York now", 1, 2, "New\r\n York"),
    ],
)
def test_the_answer_is_an_exact_slice(answer, dialect, context, first, last, text):
    assert answer(context, pointing_at(first, last), f"--dialect={dialect}") == text


def test_offsets_count_a_lone_surrogate(answer):
    assert answer("red \ud83d fox den", pointing_at(1, 1)) == "fox"


def test_an_empty_context_gives_the_empty_answer(answer):
    assert answer("", np.zeros((0, 2, LENGTH))) == ""


def test_the_threshold_decides_whether_to_abstain(answer):
    logits = pointing_at(0, 0).astype(np.float16)
    logits[0, :, 0] = 10
    flag = "--version_2_with_negative"
    assert answer("red", logits) == "red"
    assert answer("red", logits, flag) == ""
    assert answer("red", logits, flag, "--null_score_diff_threshold=2") == "red"


def test_json_rows_may_be_in_any_order_and_padded(answer):
    def row(number, logits):
        return {"unique_id": number, "start_logits": logits[0], "end_logits": logits[1]}

    flat, peaked = np.zeros((2, LENGTH)).tolist(), pointing_at(4, 4)[0].tolist()
    rows = [row(FIRST_ID + 1, peaked), row(-1, flat), row(FIRST_ID, flat)]
    assert answer("red " * 80 + "blue", rows) == "blue"
    assert f"no logits for unique_id {FIRST_ID}" in answer("red", rows[:1], status=1)


def test_logits_that_do_not_match_are_refused(answer, wordpiece, tmp_path):
    good = pointing_at(0, 0)
    assert "for 2 windows, but there are 1" in answer("red", good.repeat(2, 0), status=1)
    assert "has 9 logits" in answer("red", good[:, :, :9], status=1)
    assert "NaN" in answer("red", good * np.nan, status=1)
    assert not (tmp_path / "predictions.json").exists()

    flags = ["--predict_file=dev.json", f"--max_seq_length={LENGTH}", "--pad_to_batch=4"]
    wordpiece("squad", *flags, "--vocab=bert-base-cased", "--output_dir=out", cwd=tmp_path)
    manifest = "--manifest=out/eval.manifest.json"
    assert answer("red", good.repeat(4, 0), manifest) == "red"
    assert "windows had 128" in answer("red", good, manifest, "--doc_stride=5", status=2)
    other = "--vocab=bert-base-uncased"
    assert "another vocabulary" in answer("red", good, manifest, other, status=1)


GOOD_ROW = {"unique_id": FIRST_ID, "start_logits": [0] * LENGTH, "end_logits": [0] * LENGTH}


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        ([{**GOOD_ROW, "end_logits": [0] * 9}], "has 9 logits"),
        ([{"unique_id": FIRST_ID, "logits": []}], "lacks"),
        ([{**GOOD_ROW, "unique_id": 0}], "unique_id is 0"),
        (np.zeros((1, LENGTH, 2), np.float32), "shape"),
        (np.zeros((1, 2, LENGTH), np.int64), "must be floating-point"),
        (np.full((1, 2, LENGTH), np.nan, np.float16), "NaN"),
    ],
)
def test_malformed_logits_are_refused(answer, logits, message):
    assert message in answer("red", logits, status=1)


def test_score(wordpiece, tmp_path):
    data = write_squad(tmp_path / "dev.json", "x", a=["The ΟΔΟΣ!"], b=["z", "red fox"], c=[], d=[])
    odds = tmp_path / "odds.json"
    odds.write_text('{"a": -3, "b": -2, "c": 5}')
    predictions = json.dumps({"a": "οδος", "b": "a red, old hen", "c": "wrong"})
    plain = json.loads(wordpiece("score", data, "-", stdin=predictions).stdout)
    assert plain == pytest.approx(
        {"exact": 25, "f1": 35, "total": 4, "missing": 1}
        | {"HasAns_exact": 50, "HasAns_f1": 70, "HasAns_total": 2}
        | {"NoAns_exact": 0, "NoAns_f1": 0, "NoAns_total": 2}
    )
    best = json.loads(
        wordpiece("score", data, "-", "--na_prob_file", odds, stdin=predictions).stdout
    )
    keys = ["exact", "best_exact", "best_exact_thresh", "best_f1", "best_f1_thresh"]
    assert [best[key] for key in keys] == pytest.approx([50, 50, -3, 60, -2])


def test_repeated_ids_are_refused(wordpiece, tmp_path):
    rows = [
        {"id": name, "question": "q", "context": text, "answers": {"text": [text]}}
        for name, text in [("a", "red"), ("b", "fox"), ("b", "hen")]
    ]
    (tmp_path / "dev.json").write_text(json.dumps(rows))
    np.save(tmp_path / "logits.npy", pointing_at(0, 0).repeat(3, 0))
    flags = ["--predict_file=dev.json", "--logits=logits.npy", f"--max_seq_length={LENGTH}"]
    answered = wordpiece("answers", *flags, cwd=tmp_path, status=1)
    scored = wordpiece("score", "dev.json", "-", stdin='{"a": "", "b": ""}', cwd=tmp_path, status=1)
    for result in answered, scored:
        assert b'the id "b" is repeated' in result.stderr


def test_the_encoding_holds_for_both_readings_of_a_file(wordpiece, tmp_path):
    (tmp_path / "dev.json").write_bytes(b'{"id": "a", "question": "q", "context": "caf\xe9"}')
    np.save(tmp_path / "logits.npy", pointing_at(0, 0))
    flags = ["--predict_file=dev.json", "--logits=logits.npy", f"--max_seq_length={LENGTH}"]
    wordpiece("answers", *flags, "--encoding=windows-1252", cwd=tmp_path)
    assert json.loads((tmp_path / "predictions.json").read_text("utf-8")) == {"a": "café"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("answers --predict_file=- --logits=-", b"only one path may be -"),
        ("squad --predict_file=- --train_file=- --output_dir=out", b"only one path may be -"),
        ("answers --predict_file=- --logits=x --output_dir=-", b"must name a folder"),
    ],
)
def test_a_misplaced_dash_is_refused(wordpiece, tmp_path, line, words):
    assert words in wordpiece(*line.split(), status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())
