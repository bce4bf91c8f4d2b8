"""Beam's transform for tags makes the records of `wordpiece tag`."""

import json

import numpy as np
import pytest
from test_beam import read, run_transform
from wordpiece.beam import TagsToExamples

LABELS = ["O", "B-X", "I-X"]
WORDS = [
    {"id": 0, "tokens": ["Unaffable", "cafés", '"', "\\", "[SEP]"], "ner_tags": [1, 2, 0, 0, 1]},
    {"id": 1, "tokens": ["#a"], "ner_tags": ["B-X"]},
]
SPANS = [{"id": 0, "text": "😀 in São Paulo", "spans": [[5, 14, "X"]]}]


@pytest.mark.parametrize("recipe", ["model_garden", "run_ner"])
@pytest.mark.parametrize(
    ("rows", "columns"), [(WORDS, {}), (SPANS, {"text": "text", "spans": "spans"})]
)
def test_the_records_are_the_commands(wordpiece, tmp_path, recipe, rows, columns):
    flags = {"recipe": recipe, "max_seq_length": 7, "label_all_tokens": True, **columns}
    wordpiece(
        "tag",
        "--train_file=-",
        f"--labels={','.join(LABELS)}",
        f"--output_dir={tmp_path / 'command'}",
        *(f"--{name}={value}" for name, value in flags.items()),
        stdin=json.dumps(rows),
    )
    arrays = [{**row, "tokens": np.array(row.get("tokens", []))} for row in rows]
    transform = TagsToExamples(labels=LABELS, sentence_id="id", **flags)
    found, _ = run_transform(tmp_path / "beam", arrays, transform)
    assert len(found) >= len(rows)
    assert found == read(tmp_path / "command")[0]


@pytest.mark.parametrize(
    ("row", "other", "columns"),
    [
        ({"tokens": ["a"]}, {"pos_tags": [7]}, {"tags": None}),
        ({"tokens": ["a"]}, {"ner_tags": ["O"]}, {"tags": None}),
        ({"text": "a,b"}, {"label": "O"}, {"text": "text"}),
    ],
)
def test_no_column_is_taken_for_the_tags_of_rows_to_predict(tmp_path, row, other, columns):
    def convert(name, element):
        transform = TagsToExamples(sentence_id="id", **columns)
        return run_transform(tmp_path / name, [{"id": 0} | element], transform)

    assert convert("with", row | other) == convert("without", row)


def test_an_unknown_tag_fails(tmp_path):
    with pytest.raises(Exception, match='the tag "2" is unknown'):
        run_transform(tmp_path, WORDS, TagsToExamples(labels=["O", "B-X"]))
