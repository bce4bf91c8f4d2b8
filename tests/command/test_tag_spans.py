"""`wordpiece tag` on texts with spans: the shapes that tools write, and what offsets count."""

import json

import pytest
from test_classify import json_lines, table
from test_tag import labels, reported, tag_run


@pytest.fixture
def run(wordpiece, tmp_path):
    return tag_run(wordpiece, tmp_path)


NAMES = ["O", "B-X", "I-X", "B-Y", "I-Y"]
LABELS = f"--labels={','.join(NAMES)}"
TEXT = "red fox in town"


def tags(run):
    return [" ".join(NAMES[tag] if tag >= 0 else "-" for tag in row) for row in labels(run)]


def row(spans, text=TEXT, key="spans", **more):
    return json_lines([{"text": text, key: spans, **more}])


def studio(*annotations):
    return {"data": {"text": TEXT}, "annotations": list(annotations)}


RESULT = [
    {"type": "labels", "value": {"start": 0, "end": 7, "text": "red fox", "labels": ["X"]}},
    {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["near"]},
    {"type": "choices", "value": {"choices": ["news"]}},
    {"type": "taxonomy", "value": {"taxonomy": [["news", "local"]]}},
    {"value": {"start": 11, "end": 15, "labels": ["Y"]}, "type": "labels"},
]
TRIPLES = [[0, 7, "X"], [11, 15, "Y"]]
SHAPES = {
    "doccano": row([{"start_offset": a, "end_offset": b, "label": c} for a, b, c in TRIPLES]),
    "digits": row([{"start": str(a), "end": float(b), "entity": c} for a, b, c in TRIPLES]),
    "pair of offsets": row([{"span": [a, b], "type": c} for a, b, c in TRIPLES], key="entities"),
    "parallel": row({"start": [0, 11], "end": [7, 15], "label": ["X", "Y"]}),
    "prefixes": row([[0, 3, "B-X"], [4, 7, "I-X"], [8, 10, "O"], [11, 15, "I-Y"]], key="label"),
    "doc": row({}, ents=TRIPLES, tokens=[{"id": 0}]),
    "pairs": json.dumps([[TEXT, {"entities": TRIPLES}]], indent=1),
    "lines of pairs": json_lines([[TEXT, {"entities": TRIPLES}]]),
    "studio": json.dumps([studio({"result": [], "was_cancelled": True}, {"result": RESULT})]),
    "studio's own key": json_lines([{"data": {"body": TEXT}, "annotations": [{"result": RESULT}]}]),
    "studio in short": row([RESULT[0]["value"], RESULT[-1]["value"]], key="ner"),
    "older doccano": json_lines([{"id": 1, "data": TEXT, "label": TRIPLES}]),
    "with a class": row(TRIPLES, tokens=[{"text": "red"}], label="news"),
    "printed": table([(TEXT, {"entities": [tuple(each) for each in TRIPLES]})], ("text", "label")),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_tags(run, tmp_path, shape):
    path = tmp_path / ("spans.csv" if shape == "printed" else "spans.json")
    path.write_text(SHAPES[shape])
    assert tags(run(LABELS, f"--train_file={path}")) == ["B-X I-X O B-Y"]
    assert reported(run) == []


def test_the_ground_truth_goes_before_other_annotations(run):
    other = {"result": RESULT[:1], "ground_truth": False}
    task = studio(other, {"result": RESULT[1:], "ground_truth": True}, other)
    assert tags(run(LABELS, train=json_lines([task]))) == ["O O O B-Y"]


def test_the_text_among_several_keys_needs_the_flag(run):
    content = json_lines([{"data": {"a": "x", "b": TEXT}, "annotations": [{"result": RESULT}]}])
    assert "give --text" in run(train=content, status=1).messages
    assert tags(run(LABELS, "--text=data.b", train=content)) == ["B-X I-X O B-Y"]


@pytest.mark.parametrize(
    ("columns", "key", "flags"),
    [
        ({"text": TEXT, "data": {"source": "news"}}, "annotations", []),
        ({"text": TEXT, "data": "train", "annotations": 2}, "spans", []),
        ({"data": {"text": TEXT}, "annotations": 2}, "spans", []),
        ({"data": TEXT}, "annotations", ["--text=data"]),
        ({"data": {"text": TEXT}}, "annotations", []),
        ({"doc": {"body": TEXT}, "data": "x"}, "annotations", ["--text=doc.body"]),
    ],
)
def test_only_label_studio_leaves_out_a_text_without_spans(run, columns, key, flags):
    content = json_lines([columns | {key: TRIPLES}, columns | {key: []}])
    assert tags(run(LABELS, *flags, train=content)) == ["B-X I-X O B-Y", "O O O O"]


@pytest.mark.parametrize(
    ("more", "key", "flags"),
    [
        ({"text": TEXT}, "annotations", []),
        ({}, "annotations", ["--text=Data.Text", "--spans=Annotations"]),
        ({}, "predictions", ["--spans=predictions"]),
        ({}, "annotations", ["--text=data.text", "--spans=2"]),
        ({"text": TEXT, "data": {"sentence": TEXT}}, "annotations", []),
    ],
)
def test_a_waiting_task_is_left_out_however_its_columns_are_found(run, more, key, flags):
    tasks = [studio() | more | {key: done} for done in ([{"result": RESULT}], [])]
    assert tags(run(LABELS, *flags, train=json_lines(tasks))) == ["B-X I-X O B-Y"]


def test_a_late_annotation_shows_that_the_tasks_before_it_wait(run):
    content = row([], key="annotations") * 10000 + row([{"result": RESULT}], key="annotations")
    assert tags(run(LABELS, train=content)) == ["B-X I-X O B-Y"]


def test_the_only_key_of_data_is_the_text_in_label_studio_alone(run):
    other = {"content": TEXT, "data": {"source": "news"}, "annotations": []}
    assert "give --text" in run(LABELS, predict=json_lines([other]), status=1).messages


@pytest.mark.parametrize(
    "task",
    [{"data": {"text": TEXT}}, {"data": {"body": TEXT}, "annotations": [], "predictions": []}],
    ids=["import", "export"],
)
def test_waiting_tasks_can_be_predicted(run, task):
    plain = json_lines([{"text": TEXT}])
    expected = run(LABELS, predict=plain).feature("input_ids", "predict")
    assert run(LABELS, predict=json_lines([task])).feature("input_ids", "predict") == expected


@pytest.mark.parametrize("span", [[1, 2, "X"], [4, 6, "X"]], ids=["words", "inclusive"])
def test_a_file_whose_spans_mostly_cut_words_is_refused(run, span):
    content = row([span]) * 5
    assert "most spans start or end inside a word" in run(train=content, status=1).messages
    assert len(tags(run(LABELS, "--offsets=chars", train=content))) == 5
    assert len(tags(run(LABELS, train=content + row(TRIPLES) * 3))) == 8


def test_training_texts_without_any_span_are_refused(run):
    classes = json_lines([studio({"result": RESULT[2:3]})])
    assert "has no span at all" in run(train=classes, status=1).messages


def test_what_no_annotator_accepted_is_left_out(run):
    content = "".join(row([[0, 3, x]], answer=x) for x in ("reject", "accept", "ignore"))
    assert run(train=content).manifest()["labels"] == ["B-accept", "I-accept", "O"]
    assert reported(run) == [("line 1", "not_accepted"), ("line 3", "not_accepted")]
    tasks = [studio(), studio({"result": []}), studio({"result": RESULT}, {"result": []})]
    assert tags(run(LABELS, train=json_lines(tasks))) == ["O O O O", "B-X I-X O B-Y"]
    assert reported(run) == [("line 1", "not_accepted"), ("line 3", "several_annotations")]


def test_a_late_verdict_counts_when_the_columns_are_named(run):
    content = row([[0, 3, "X"]]) * 3000 + row([[0, 3, "X"]], answer="reject")
    run("--text=text", "--spans=spans", train=content)
    assert reported(run) == [("line 3001", "not_accepted")]


@pytest.mark.parametrize(
    ("spans", "expected", "reasons"),
    [
        ([], "O - - O", []),
        ([[2, 3, "X"]], "O B-X O O", []),
        ([[0, 2, "X"], [2, 6, "Y"]], "B-X B-Y - I-Y", []),
        ([[1, 3, "X"]], "B-X - O O", ["span_inside_piece"]),
    ],
)
def test_the_edge_of_a_span_starts_a_word_but_changes_no_id(run, spans, expected, reasons):
    text = "abあい c"
    ids = run(LABELS, train=row([], text)).ids()
    assert tags(run(LABELS, train=row(spans, text))) == [expected]
    assert run.ids() == ids
    assert [reason for _, reason in reported(run)] == reasons


ODD = "😀😀 é\r\n\r\nred fox in town"
STARTS = {"chars": 8, "utf16": 10, "bytes": 15, "crlf": 6, "utf16_crlf": 8}
RED_FOX = ["O O B-X I-X O O"]


@pytest.mark.parametrize("unit", STARTS)
@pytest.mark.parametrize("length", [6, 7])
def test_the_text_of_a_span_shows_how_it_counts(run, unit, length):
    span = {"start": STARTS[unit], "end": STARTS[unit] + length, "text": "red fox", "label": "X"}
    assert tags(run(LABELS, train=row([span], ODD))) == RED_FOX


@pytest.mark.parametrize("unit", STARTS)
def test_the_flag_says_how_spans_count(run, unit):
    content = row([[STARTS[unit], STARTS[unit] + 7, "X"]], ODD)
    assert tags(run(LABELS, f"--offsets={unit}", train=content)) == RED_FOX
    assert reported(run) == []


@pytest.mark.parametrize(("start", "reasons"), [(2, []), (3, [("line 1", "spans_recounted")])])
def test_the_edges_of_words_show_how_spans_count(run, start, reasons):
    content = row([[start, start + 3, "X"]], "😀 red fox")
    assert tags(run(LABELS, train=content)) == ["O B-X O"]
    assert reported(run) == reasons


@pytest.mark.parametrize(
    ("text", "start", "end", "rival"),
    [("😀😀 a b c", 5, 6, "utf16"), ("😀東京大阪", 2, 4, "utf16"), ("é red fox", 3, 6, "bytes")],
)
def test_spans_with_two_readings_are_refused_even_when_skipping(run, text, start, end, rival):
    run(LABELS, "--bad_rows=skip", train=row([[start, end, "X"]], text), status=1)
    assert "line 1: the spans may count" in run.messages
    assert f"--offsets=chars or --offsets={rival}" in run.messages


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([{"start": 0, "end": 3, "text": "fox", "label": "X"}], 'from 0 to 3 is not "fox"'),
        ([[0, 3, "X"], {"start": 4, "label": "é"}], 'span 2 has no "end"'),
        ({"start": [0, 4], "end": [3, 7], "label": ["é"]}, 'span 2 has no "label"'),
        ([[0.5, 3, "é"]], "no whole number"),
        ([{"start": 0, "end": 3, "labels": ["é", "Y"]}], "several labels"),
        ({"é": [[0, 3]]}, 'span 1 has no "start"'),
    ],
)
def test_a_bad_span_is_named_without_its_json(run, spans, message):
    run(train=row(spans), status=1)
    assert message in run.messages
    assert "\\u" not in run.messages
