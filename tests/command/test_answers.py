"""`answers` and `score`."""

import json

import numpy as np
import pytest

LENGTH = 80
FIRST_ID = 1_000_000_000
STATED = [f"--max_seq_length={LENGTH}", "--vocab=bert-base-uncased"]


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
        line = [f"--predict_file={data}", "--logits=logits", *STATED, *flags]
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
    assert answer("red " * 80 + "blue", rows, "--doc_stride=128") == "blue"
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
    assert answer("red", good.repeat(4, 0), manifest, "--vocab=bert-base-cased") == "red"
    assert "records had 128" in answer("red", good, manifest, "--doc_stride=5", status=2)
    assert "another vocabulary" in answer("red", good, manifest, status=1)


GOOD_ROW = {"unique_id": FIRST_ID, "start_logits": [0] * LENGTH, "end_logits": [0] * LENGTH}


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        ([{**GOOD_ROW, "end_logits": [0] * 9}], "has 9 logits"),
        ([{"unique_id": FIRST_ID, "logits": []}], "lacks"),
        ([{**GOOD_ROW, "unique_id": 0}], "no logits for unique_id"),
        ([GOOD_ROW, {**GOOD_ROW, "end_logits": [3] * LENGTH}], "two windows have the unique_id"),
        (
            [GOOD_ROW, {key: GOOD_ROW[key] for key in ("start_logits", "end_logits")}],
            "some lack it",
        ),
        (np.zeros((1, LENGTH, 2), np.float32), "shape"),
        (np.zeros((1, 2, LENGTH), np.int64), "must be floating-point"),
        (np.full((1, 2, LENGTH), np.nan, np.float16), "NaN"),
    ],
)
def test_malformed_logits_are_refused(answer, logits, message):
    assert message in answer("red", logits, status=1)


PEOPLE = ["Ada Marsh", "Tobias Quill", "Ines Okonkwo", "Wenzel Brandt", "Mirela Stoica"]


class Trip:
    """Questions to records, a perfect model's logits for those, and the logits to answers."""

    def __init__(self, wordpiece, folder):
        self.wordpiece, self.folder = wordpiece, folder

    def write(self, name, contexts_and_answers):
        rows = [
            {
                "id": str(number),
                "question": "Who built it?",
                "context": context,
                "answers": {
                    "text": [text] if text else [],
                    "answer_start": [context.index(text)] if text else [],
                },
            }
            for number, (context, text) in enumerate(contexts_and_answers)
        ]
        (self.folder / name).write_text("\n".join(map(json.dumps, rows)))

    def convert(self, *flags, pairs=None):
        """Gives each shard's ids, and its logits of shape [records, 2, length]."""
        pairs = pairs or [
            ("The Zeppelin Hindenburg, " * (i % 7) + f"as we hear, was built by {name}.", name)
            for i, name in enumerate(PEOPLE * 3)
        ]
        self.write("dev.jsonl", pairs)
        self.truth = {str(number): text for number, (_, text) in enumerate(pairs)}
        flags = [
            "--max_seq_length=64",
            "--doc_stride=16",
            "--vocab=bert-base-cased",
            "--format=jsonl",
            "--names=bert",
            *flags,
        ]
        self.run("squad", *flags, "--predict_file=dev.jsonl", "--output_dir=out")
        self.run("squad", *flags, "--train_file=dev.jsonl", "--noshuffle", "--output_dir=key")
        shards = []
        for path in sorted((self.folder / "key").glob("train*.jsonl")):
            if "report" in path.name:
                continue
            records = [json.loads(line) for line in path.read_text().splitlines()]
            logits = np.zeros(
                (len(records), 2, max(len(r["input_ids"]) for r in records)), np.float32
            )
            for row, record in zip(logits, records, strict=True):
                row[0, record["start_positions"]] = row[1, record["end_positions"]] = 9
            shards.append((np.array([record["unique_ids"] for record in records]), logits))
        return shards

    def run(self, *line, status=0):
        return self.wordpiece(*line, status=status, cwd=self.folder).stderr.decode()

    def answer(self, *flags, output_dir="out"):
        self.run("answers", "--predict_file=dev.jsonl", f"--output_dir={output_dir}", *flags)
        return json.loads((self.folder / output_dir / "predictions.json").read_text())

    def refusal(self, *flags, status=1):
        return self.run(
            "answers", "--predict_file=dev.jsonl", "--output_dir=out", *flags, status=status
        )


@pytest.fixture
def trip(wordpiece, tmp_path):
    return Trip(wordpiece, tmp_path)


def test_a_cased_models_logits_need_no_manifest_flag(trip, tmp_path):
    [(_, logits)] = trip.convert()
    np.save(tmp_path / "logits.npy", logits)
    np.save(tmp_path / "out/logits.npy", logits)
    assert trip.answer("--logits=logits.npy") == trip.truth
    assert trip.answer("--logits=out/logits.npy", output_dir="elsewhere") == trip.truth

    trip.run("squad", "--predict_file=dev.jsonl", "--output_dir=.")
    assert "choose with --manifest" in trip.refusal("--logits=logits.npy", status=2)


def test_without_a_manifest_the_windows_must_be_stated(trip, tmp_path):
    [(_, logits)] = trip.convert("--max_seq_length=32")
    np.save(tmp_path / "logits.npy", logits)
    (tmp_path / "out/eval.manifest.json").unlink()
    flags = ["--vocab=bert-base-cased", "--max_seq_length=32", "--doc_stride=16"]
    for left_out in flags:
        others = [flag for flag in flags if flag != left_out]
        message = trip.refusal("--logits=logits.npy", *others, status=2)
        assert "--manifest" in message and left_out.partition("=")[0] in message
    assert trip.answer("--logits=logits.npy", *flags) == trip.truth


@pytest.mark.parametrize("count", [2, 12])
def test_logits_of_shards_need_ids_or_a_file_for_each(trip, tmp_path, count):
    shards = trip.convert(f"--num_shards={count}")
    ids, logits = map(np.concatenate, zip(*shards, strict=True))  # As Keras predicts on a glob.
    np.save(tmp_path / "all.npy", logits)
    assert "unique_id" in trip.refusal("--logits=all.npy")
    np.savez(tmp_path / "all.npz", logits=logits)
    assert "unique_id" in trip.refusal("--logits=all.npz")
    np.savez(tmp_path / "all.npz", logits=logits, unique_ids=ids)
    assert trip.answer("--logits=all.npz") == trip.truth

    for number, (_, part) in enumerate(shards):
        np.save(tmp_path / f"part-{number}.npy", part)
    assert trip.answer("--logits=part-*.npy") == trip.truth
    np.save(tmp_path / "part-1.npy", shards[1][1][:-1])
    assert "part-1.npy has fewer rows" in trip.refusal("--logits=part-*.npy")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_has_named_arrays_in_any_order(trip, tmp_path, save):
    [(ids, logits)] = trip.convert()
    order = np.r_[np.random.default_rng(0).permutation(len(ids)), 0]  # The last batch is filled.
    ids, start, end = ids[order].astype(np.int32), logits[order, 0], logits[order, 1]
    path = tmp_path / "logits.npz"
    save(
        path,
        end_logits=end,
        notes=np.array(["x"]),
        unique_ids=ids,
        start_logits=start.astype(np.float16),
    )
    assert trip.answer("--logits=logits.npz") == trip.truth
    path.write_bytes(path.read_bytes()[:300])
    assert "cut short" in trip.refusal("--logits=logits.npz")
    for arrays, words in [
        ({"start_logits": start}, "no array named end_logits"),
        ({"start_logits": start, "end_logits": end[1:]}, "and another"),
        ({"unique_ids": ids.astype(float)}, "int32 or int64"),
    ]:
        save(path, **arrays)
        assert words in trip.refusal("--logits=logits.npz")


def test_unpadded_records_may_have_shorter_rows(trip, tmp_path):
    [(_, logits)] = trip.convert("--padding=false", "--max_seq_length=96")
    assert logits.shape[2] < 96
    np.save(tmp_path / "logits.npy", logits)
    assert trip.answer("--logits=logits.npy") == trip.truth
    np.save(tmp_path / "logits.npy", logits[:, :, :-1])
    assert "whose record has" in trip.refusal("--logits=logits.npy")

    records = map(json.loads, (tmp_path / "out/eval.jsonl").read_text().splitlines())
    rows = [
        row[:, : len(record["input_ids"])].tolist()
        for row, record in zip(logits, records, strict=True)
    ]
    lines = (json.dumps({"start_logits": start, "end_logits": end}) for start, end in rows)
    (tmp_path / "logits.jsonl").write_text("\n".join(lines))
    assert trip.answer("--logits=logits.jsonl") == trip.truth


def test_training_shows_how_long_an_answer_may_be_and_that_there_may_be_none(trip, tmp_path):
    def saying(length):
        return "It was " + "a " * (length - 1) + "mill.", "a " * (length - 1) + "mill"

    [(_, logits)] = trip.convert(pairs=[saying(40), saying(41), saying(1)])
    logits[2, :, 0] = 20
    np.save(tmp_path / "logits.npy", logits)
    untrained = trip.answer("--logits=logits.npy")
    assert untrained["0"] != trip.truth["0"] and untrained["2"] == "mill"

    trip.write("train.jsonl", [saying(2)] * 98 + [saying(40), saying(50), ("Nothing.", "")])
    flags = [
        "--max_seq_length=64",
        "--doc_stride=16",
        "--vocab=bert-base-cased",
        "--format=jsonl",
        "--names=bert",
    ]
    trip.run("squad", "--train_file=train.jsonl", *flags, "--output_dir=out")
    trained = trip.answer("--logits=logits.npy")
    assert (trained["0"], trained["2"]) == (trip.truth["0"], "")
    assert trained["1"] != trip.truth["1"]
    told = trip.answer(
        "--logits=logits.npy", "--max_answer_length=41", "--noversion_2_with_negative"
    )
    assert told == trip.truth


def test_questions_without_ids_stay_apart_across_files(wordpiece, tmp_path):
    for name in "red", "fox":
        (tmp_path / name).write_text(json.dumps({"question": "q", "context": name}))
    np.save(tmp_path / "logits.npy", pointing_at(0, 0).repeat(2, 0))
    flags = ["--predict_file=red", "--predict_file=fox", *STATED, "--output_dir=."]
    wordpiece("squad", *flags, cwd=tmp_path)
    wordpiece("answers", *flags, "--logits=logits.npy", cwd=tmp_path)
    assert json.loads((tmp_path / "predictions.json").read_text()) == {
        "red:1:1#1": "red",
        "fox:1:1#1": "fox",
    }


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
    flags = ["score", data, "-", "--na_prob_file", odds]
    assert json.loads(wordpiece(*flags, stdin=predictions).stdout)["exact"] == 25
    best = json.loads(wordpiece(*flags, "--na_prob_thresh=1", stdin=predictions).stdout)
    keys = ["exact", "best_exact", "best_exact_thresh", "best_f1", "best_f1_thresh"]
    assert [best[key] for key in keys] == pytest.approx([50, 50, -3, 60, -2])


@pytest.mark.parametrize(
    ("predicted", "status"), [("ab", 0), ("abz", 0), ("a", 0), ("az", 1), ("z", 1), ("", 1)]
)
def test_predictions_for_another_data_set_are_refused(wordpiece, tmp_path, predicted, status):
    data = write_squad(tmp_path / "dev.json", "x", a=["x"], b=["x"])
    predictions = json.dumps(dict.fromkeys(predicted, "x"))
    result = wordpiece("score", data, "-", stdin=predictions, status=status)
    assert (b"another data set" in result.stderr) == bool(status)


def test_scripts_without_spaces_are_scored_by_character(wordpiece, tmp_path):
    data = write_squad(tmp_path / "dev.json", "x", a=["《北京大学》"], b=["1874年の春"], c=["Ada"])
    predictions = json.dumps({"a": "北京 大学。", "b": "1874年", "c": "ada"})
    result = wordpiece("score", data, "-", "--quiet", stdin=predictions)
    scores = json.loads(result.stdout)
    assert [scores["exact"], scores["f1"]] == pytest.approx([200 / 3, 100 * (2 + 2 / 3) / 3])
    assert b"by character" in result.stderr
    by_word = wordpiece("score", data, "-", "--score_by=word", stdin=predictions)
    assert (json.loads(by_word.stdout)["f1"], by_word.stderr) == (pytest.approx(100 / 3), b"")


def test_repeated_ids_are_refused(wordpiece, tmp_path):
    rows = [
        {"id": name, "question": "q", "context": text, "answers": {"text": [text]}}
        for name, text in [("a", "red"), ("b", "fox"), ("b", "hen")]
    ]
    (tmp_path / "dev.json").write_text(json.dumps(rows))
    np.save(tmp_path / "logits.npy", pointing_at(0, 0).repeat(3, 0))
    flags = ["--predict_file=dev.json", "--logits=logits.npy", *STATED]
    answered = wordpiece("answers", *flags, cwd=tmp_path, status=1)
    scored = wordpiece("score", "dev.json", "-", stdin='{"a": "", "b": ""}', cwd=tmp_path, status=1)
    for result in answered, scored:
        assert b'the id "b" is repeated' in result.stderr


def test_the_encoding_holds_for_both_readings_of_a_file(wordpiece, tmp_path):
    (tmp_path / "dev.json").write_bytes(b'{"id": "a", "question": "q", "context": "caf\xe9"}')
    np.save(tmp_path / "logits.npy", pointing_at(0, 0))
    flags = ["--predict_file=dev.json", "--logits=logits.npy", *STATED]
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
