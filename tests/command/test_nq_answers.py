"""`answers` and `score` on Natural Questions, against the rules in plain Python."""

import csv
import gzip
import json
import random

import nq_answers
import numpy as np
import pytest
from nq_answers import span

LENGTH = 48
WORDS = ["red", "fox", "unaffable", "naïve", "1874", ",", "[1]", "中文", "whale"]
WINDOWS = [f"--max_seq_length={LENGTH}", "--max_query_length=6", "--doc_stride=16"]
FILES = ["--predict_file=pages", "--manifest=eval.manifest.json"]


def random_page(rng, number):
    tokens, candidates = ["<H1>", "title", "</H1>"], []
    for _ in range(rng.randrange(5)):
        start = len(tokens)
        tokens += ["<Ul>", "<Li>", *rng.choices(WORDS, k=rng.randrange(1, 20)), "</Li>", "</Ul>"]
        outer = {**span(start, len(tokens)), "top_level": True}
        inner = {**span(start + 1, len(tokens) - 1), "top_level": False}
        candidates += rng.sample([outer, inner], 2)
    return {
        "example_id": rng.choice([-1, 1]) * (rng.getrandbits(52) * 1024 + 100 * number + 100),
        "question_text": " ".join(rng.choices(WORDS, k=rng.randrange(1, 7))),
        "document_text": " ".join(tokens),
        "long_answer_candidates": candidates,
    }


def lay_out(page, layout):
    if layout == "simplified":
        return {**page, "example_id": str(page["example_id"])}
    tokens = [{"token": t, "html_token": t[0] == "<"} for t in page["document_text"].split(" ")]
    return {key: page[key] for key in page if key != "document_text"} | {"document_tokens": tokens}


def write_lines(path, rows):
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


def read_submission(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header == ["example_id", "PredictionString"]
    return dict(rows)


@pytest.fixture
def run(wordpiece, tmp_path):
    return lambda *line, status=0: wordpiece(*line, status=status, cwd=tmp_path)


@pytest.fixture
def convert(run, tmp_path):
    """Returns the records, and saves random logits for them in both forms."""

    def call(pages, *flags, seed=0):
        write_lines(tmp_path / "pages", pages)
        run("nq", "--predict_file=pages", *WINDOWS, "--format=jsonl", "--output_dir=.", *flags)
        records = [json.loads(line) for line in (tmp_path / "eval.jsonl").read_text().splitlines()]
        logits = np.random.default_rng(seed).normal(size=(len(records), 2, LENGTH))
        logits = (logits.round(1) if seed % 2 else logits).astype(np.float32)  # With ties.
        np.save(tmp_path / "logits.npy", logits)
        for record, (starts, ends) in zip(records, logits.tolist(), strict=True):
            record.update(start_logits=starts, end_logits=ends)
        write_lines(tmp_path / "logits.jsonl", reversed(records))
        return records

    return call


def windows_of(page, records):
    return [
        (record["token_map"], record["start_logits"], record["end_logits"])
        for record in records
        if 0 <= record["unique_ids"] - int(page["example_id"]) < 100
    ]


@pytest.mark.parametrize("layout", ["original", "simplified"])
@pytest.mark.parametrize(
    ("seed", "nq_flags", "flags", "rules"),
    [
        (0, [], [], {}),
        (1, ["--pad_to_batch=7", "--max_contexts=3", "--max_examples=50"], [], {}),
        (2, ["--noskip_nested_contexts"], ["--n_best_size=2"], {"tries": 2}),
        (3, [], ["--max_answer_length=2"], {"longest": 2}),
    ],
)
def test_answers_follow_the_rules(run, convert, tmp_path, layout, seed, nq_flags, flags, rules):
    rng = random.Random(seed)
    pages = [lay_out(random_page(rng, number), layout) for number in range(60)]
    records = convert(pages, *nq_flags, seed=seed)
    asked = pages[:50] if "--max_examples=50" in nq_flags else pages
    expected = [nq_answers.predict(page, windows_of(page, records), **rules) for page in asked]
    assert {len(each["short_answers"]) for each in expected} == {0, 1}
    scores = sorted(each["long_answer_score"] for each in expected)
    chosen = {"long": scores[30], "short": scores[40]}
    for logits, thresholds in ("logits.npy", {}), ("logits.jsonl", chosen):
        limits = [f"--{kind}_answer_threshold={value!r}" for kind, value in thresholds.items()]
        run("answers", *FILES, f"--logits={logits}", *flags, *limits)
        assert json.loads((tmp_path / "predictions.json").read_text()) == {"predictions": expected}
        rows = nq_answers.submission(expected, thresholds)
        assert read_submission(tmp_path / "submission.csv") == rows


def random_label(rng, has_bytes):
    """Few spans are possible, so that labels often agree."""

    def random_span():
        start = rng.randrange(3)
        places = {"start_byte": 10 * start, "end_byte": 10 * start + 5} if has_bytes else {}
        return {"start_token": start, "end_token": start + 1, **places}

    word = rng.choice(["NONE"] * 5 + ["YES", "no"])
    return {
        "long_answer": random_span() if rng.random() < 0.6 else span(-1, -1),
        "short_answers": [random_span() for _ in range(rng.randrange(3) * (word == "NONE"))],
        "yes_no_answer": word,
    }


def random_judgement(rng, layout):
    pages, predictions = [], []
    for number in range(80):
        labels = [random_label(rng, layout == "original") for _ in range(rng.randrange(1, 6))]
        pages.append(lay_out(random_page(rng, number), layout) | {"annotations": labels})
        skill = rng.randrange(8)
        guess = rng.choice(labels) if skill > 3 else random_label(rng, has_bytes=False)
        scores = {"long_answer_score": skill / 4, "short_answers_score": skill + rng.random()}
        predictions.append({"example_id": pages[-1]["example_id"], **guess, **scores})
    return pages, predictions


@pytest.mark.parametrize("layout", ["original", "simplified"])
@pytest.mark.parametrize(("seed", "votes"), [(0, 2), (1, 2), (2, 1), (3, 3)])
def test_scores_follow_the_rules(run, tmp_path, layout, seed, votes):
    rng = random.Random(seed)
    pages, predictions = random_judgement(rng, layout)
    write_lines(tmp_path / "pages-0", pages[:30])
    write_lines(tmp_path / "pages-1", pages[30:])
    shuffled = rng.sample(predictions, len(predictions))
    (tmp_path / "predictions").write_text(json.dumps({"predictions": shuffled}))
    rows = nq_answers.submission(predictions, {"long": 0.5, "short": 3})
    kaggle = {"kaggle-micro-f1": nq_answers.micro_f1(pages, rows)}
    expected = nq_answers.nq_eval(pages, predictions, votes) | kaggle
    assert len(expected) == 21
    assert min(kaggle["kaggle-micro-f1"], expected["short-best-threshold-f1"]) > 0

    flags = ["--long_answer_threshold=0.5", "--short_answer_threshold=3"]
    flags += [f"--{kind}_non_null_threshold={votes}" for kind in nq_answers.KINDS if votes != 2]
    result = run("score", "pages-*", "predictions", *flags)
    assert (json.loads(result.stdout), result.stderr) == (expected, b"")

    lines = ["example_id,PredictionString", *map(",".join, rows.items())]
    (tmp_path / "submission").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert json.loads(run("score", "pages-*", "submission").stdout) == kaggle


GOLD = {"long_answer": {**span(1, 5), "start_byte": 10, "end_byte": 50}}
GUESS = {"example_id": 7, **GOLD, "long_answer_score": 1, "short_answers_score": 1}


@pytest.fixture
def score(run, tmp_path):
    def call(predictions, annotators=2, status=0):
        write_lines(tmp_path / "pages", [{"annotations": [GOLD] * annotators, "example_id": 7}])
        is_text = isinstance(predictions, str)
        text = predictions if is_text else json.dumps({"predictions": predictions})
        (tmp_path / "predictions").write_text(text)
        return run("score", "pages", "predictions", status=status)

    return call


def test_spans_may_match_by_their_bytes_alone(score):
    guess = {**GUESS, "long_answer": {"start_byte": 10, "end_byte": 50}}
    assert json.loads(score([guess]).stdout)["long-best-threshold-f1"] == 1


def test_one_annotator_needs_no_second_vote(score):
    result = score([GUESS], annotators=1)
    assert json.loads(result.stdout)["long-best-threshold-f1"] == 1
    assert b"--long_non_null_threshold" in result.stderr


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ([], "has no prediction"),
        ([{**GUESS, "example_id": 8}], "no prediction for example 7"),
        ([GUESS, {**GUESS, "example_id": 8}], "example 8, which is not in pages"),
        ([{**GUESS, "long_answer_score": None}], "long_answer_score"),
        ([{**GUESS, "long_answer": span(3, 3)}], "must start before its end"),
        ([{**GUESS, "long_answer": span(-1, 3)}], "must start before its end"),
        ([{**GUESS, "yes_no_answer": "maybe"}], "YES, NO or NONE"),
        ([{**GUESS, "yes_no_answer": "YES", "short_answers": [span(1, 2)]}], "both"),
        ("example_id,PredictionString\n7_long,YES\n", 'line 2: "YES" is not a span'),
        ("example_id,PredictionString\n7,1:5\n", "_long or _short"),
    ],
)
def test_bad_predictions_are_refused(score, predictions, message):
    assert message in score(predictions, status=1).stderr.decode()


def test_logits_must_be_those_of_the_pages(run, convert, tmp_path):
    def refusal(logits):
        return run("answers", *FILES, f"--logits={logits}", status=1).stderr.decode()

    rng = random.Random(0)
    pages = [random_page(rng, number) for number in range(9)]
    records = convert(pages)
    write_lines(tmp_path / "fewer.jsonl", records[1:])
    assert f"no logits for unique_id {records[0]['unique_ids']}" in refusal("fewer.jsonl")
    logits = np.load(tmp_path / "logits.npy")
    np.save(tmp_path / "fewer.npy", logits[1:])
    assert f"but there are {len(records)}" in refusal("fewer.npy")
    logits[3, 1, 5] = np.nan
    np.save(tmp_path / "nan.npy", logits)
    assert "end logit at position 5" in refusal("nan.npy")
    write_lines(tmp_path / "pages", reversed(pages))
    assert "is not the file" in refusal("logits.npy")

    convert([{**page, "example_id": number} for number, page in enumerate(pages)])
    assert "two windows have the unique_id" in refusal("logits.jsonl")
    run("answers", *FILES, "--logits=logits.npy")


def test_pages_may_be_rows_of_a_table(run, convert, tmp_path):
    pages = [random_page(random.Random(number), number) for number in range(9)]
    convert(pages)
    with (tmp_path / "table").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(pages[0]))
        writer.writeheader()
        writer.writerows(pages)
    run("nq", "--predict_file=table", *WINDOWS, "--format=jsonl", "--output_dir=rows")
    assert (tmp_path / "rows/eval.jsonl").read_text() == (tmp_path / "eval.jsonl").read_text()


@pytest.mark.parametrize("layout", ["original", "simplified"])
def test_without_its_manifest_answers_asks_for_it(run, convert, tmp_path, layout):
    convert([lay_out(random_page(random.Random(0), 0), layout)])
    (tmp_path / "squad").write_text('{"id": "a", "question": "a", "context": "a"}')
    run("squad", "--predict_file=squad", "--output_dir=other")
    (tmp_path / "eval.manifest.json").unlink()
    for flags in [], ["--version_2_with_negative"], ["--manifest=other/eval.manifest.json"]:
        for logits in "logits.npy", "logits.jsonl":
            result = run("answers", FILES[0], f"--logits={logits}", *flags, status=2)
            assert b"pages holds Natural Questions, so --manifest must be" in result.stderr
