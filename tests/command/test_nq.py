"""`wordpiece nq` on small examples. tests/outside/test_nq_oracle.py tries random ones."""

import gzip
import json
from pathlib import Path

import framing
import pytest

UNK, CLS, SEP = 100, 101, 102
Q, NO_LONG_ANSWER, PARAGRAPH_1, LIST_1, CONTEXT_0 = 104, 107, 109, 209, 260
WHO, RED, FOX, BLUE, WHALE = 2040, 2417, 4419, 2630, 13156
START = [CLS, Q, WHO, SEP, CONTEXT_0 - 1, NO_LONG_ANSWER]
YES, SHORT, LONG = 1, 3, 4

LIST = "<Ul> <Li> red fox </Li> <Li> blue whale </Li> </Ul>"
LIST_CANDIDATES = [(0, 10, True), (1, 5, False), (5, 9, False)]


def span(start, end):
    return {"start_token": start, "end_token": end}


def example(text=LIST, candidates=LIST_CANDIDATES, long=None, short=(), yes_no="NONE", number=7):
    extent = span(-1, -1) if long is None else span(*candidates[long][:2])
    return {
        "example_id": number,
        "question_text": "who",
        "document_text": text,
        "long_answer_candidates": [{**span(s, e), "top_level": top} for s, e, top in candidates],
        "annotations": [
            {
                "long_answer": {**extent, "candidate_index": -1 if long is None else long},
                "short_answers": [span(*each) for each in short],
                "yes_no_answer": yes_no,
            }
        ],
    }


def paragraph(text, **more):
    return example(f"<P> {text} </P>", [(0, text.count(" ") + 3, True)], **more)


def in_original_layout(simplified):
    original = dict(simplified)
    tokens = original.pop("document_text").split(" ")
    original["document_tokens"] = [{"html_token": t[0] == "<", "token": t} for t in tokens]
    return original


@pytest.fixture
def convert(wordpiece, tmp_path):
    """Returns the records, or with `status` the messages."""

    def run(examples, *flags, split="train", status=0):
        path = tmp_path / "nq.jsonl.gz"
        path.write_bytes(gzip.compress("".join(json.dumps(e) + "\n" for e in examples).encode()))
        file = f"--train_file={path}" if split == "train" else f"--predict_file={path}"
        common = ["--format=jsonl", "--names=bert", "--shuffle=false", f"--output_dir={tmp_path}"]
        result = wordpiece("nq", file, *common, *flags, status=status)
        return result.stderr.decode() if status else read_lines(tmp_path / f"{split}.jsonl")

    return run


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def ids(record):
    return record["input_ids"][: sum(record["input_mask"])]


def label(record):
    answer = record["input_ids"][record["start_positions"] : record["end_positions"] + 1]
    return answer, record["answer_types"]


@pytest.mark.parametrize("layout", [dict, in_original_layout])
def test_evaluation_records_map_back_to_the_document(convert, layout):
    (record,) = convert([layout(example(number=str(-(2**63))))], split="eval")
    assert ids(record) == [*START, CONTEXT_0, LIST_1, RED, FOX, BLUE, WHALE, SEP]
    assert record["token_map"] == [-1] * 8 + [2, 3, 6, 7] + [-1] * 372
    assert record["segment_ids"][:14] == [0] * 4 + [1] * 9 + [0]
    assert record["unique_ids"] == -(2**63)


def test_the_token_map_passes_over_words_without_pieces_at_any_position(
    wordpiece, convert, tmp_path
):
    words = ["<P>", *["red", "fox's", "", "\u200b", "blue"] * 3400, "</P>"]
    piece_counts = {"red": 1, "fox's": 3, "blue": 1}
    expected = [at for at, word in enumerate(words) for _ in range(piece_counts.get(word, 0))]
    page = example(" ".join(words), [(0, len(words), True)])
    records = convert([page], "--doc_stride=384", split="eval")
    assert [at for record in records for at in record["token_map"] if at >= 0] == expected
    flags = ["--doc_stride=384", f"--output_dir={tmp_path}"]
    wordpiece("nq", f"--predict_file={tmp_path}/nq.jsonl.gz", *flags)
    written = (tmp_path / "eval.tf_record").read_bytes()
    assert all(framing.feature(record["token_map"]) in written for record in records)


def test_each_type_of_answer_is_labelled(convert):
    examples = [
        example(long=0, short=[(3, 4), (6, 7)], yes_no="YES"),
        example(long=0, yes_no="YES"),
        example(long=0),
    ]
    everything = [RED, FOX, BLUE, WHALE]
    expected = [([FOX, BLUE], SHORT), (everything, YES), (everything, LONG)]
    assert [label(record) for record in convert(examples)] == expected


def test_a_nested_answer_is_labelled_at_its_own_tokens(convert):
    examples = [example(long=2, short=[(7, 8)]), example(long=1)]
    assert [label(record) for record in convert(examples)] == [([WHALE], SHORT), ([RED, FOX], LONG)]


def test_answers_that_get_no_label_are_reported(convert, tmp_path):
    two = "<P> red </P> <P> fox </P>"
    examples = [
        example(two, [(0, 3, True), (3, 6, True)], long=1, number=1),
        paragraph("red\u00a0fox", long=0, number=2),
        paragraph("red " * 20 + "fox", long=0, number=3),
    ]
    flags = ["--max_contexts=2", "--max_seq_length=20", "--max_query_length=4"]
    records = convert(examples, *flags, "--include_unknowns=1")
    assert [(r["unique_ids"], label(r)) for r in records] == [(n, ([CLS], 0)) for n in (1, 3, 4)]
    assert [
        (line["id"], line["reason"]) for line in read_lines(tmp_path / "train.report.jsonl")
    ] == [
        ("1", "answer_not_kept"),
        ("2", "answer_has_odd_space"),
        ("3", "answer_in_no_window"),
    ]


def test_words_in_brackets_are_single_tokens(convert):
    (record,) = convert([paragraph("[1] [SEP] [ a<b")], split="eval")
    assert ids(record) == [*START, CONTEXT_0, PARAGRAPH_1, UNK, SEP, 1031, SEP]


def test_many_candidates_without_text_are_passed_over(convert):
    tags = 100_000
    candidates = [(i, tags, True) for i in range(tags)] + [(0, tags + 1, True)]
    (record,) = convert([example("<Br> " * tags + "fox", candidates)], split="eval")
    assert ids(record) == [*START, UNK, UNK, FOX, SEP]


def test_many_candidates_of_one_long_blank_token_are_passed_over(convert):
    candidates = [(0, 1, True)] * 200_000 + [(0, 2, True)]
    (record,) = convert([example("\u3000" * 1_000_000 + " fox", candidates)], split="eval")
    assert ids(record) == [*START, UNK, UNK, FOX, SEP]


def test_a_long_question_keeps_its_end(convert):
    asked = {**example(), "question_text": "red fox blue whale"}
    (record,) = convert([asked], "--max_query_length=2", split="eval")
    assert ids(record)[:4] == [CLS, BLUE, WHALE, SEP]


def test_draws_depend_on_the_seed_and_not_on_threads(convert):
    examples = [paragraph("red " * 500 + "fox", number=1000 * i) for i in range(400)]
    flags = ["--include_unknowns=0.25", "--max_seq_length=55", "--max_query_length=2"]
    records = convert(examples, *flags, "--threads=1")
    assert 0.22 < len(records) / (400 * 11) < 0.28
    assert convert(examples, *flags, "--threads=7") == records
    assert convert(examples, *flags, "--seed=1") != records


def test_max_examples_stops_early(convert):
    records = convert([example(number=i) for i in range(5)], "--max_examples=2", split="eval")
    assert [record["unique_ids"] for record in records] == [0, 1]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (
            {"data": []},
            'line 2, column 1: this is not a Natural Questions example: it has no "example_id"',
        ),
        (example(candidates=[(0, 11, True)]), "runs from token 0 to 11, but the document has 10"),
        (example(number="seven"), "line 2, column 16: expected an integer"),
        ({**example(), "question_text": None}, "expected a string, found `null"),
    ],
)
def test_bad_examples_are_refused_with_their_place(convert, bad, message):
    assert message in convert([example(), bad], split="eval", status=1)


def test_impossible_settings_are_refused(convert):
    assert "--max_query_length=64" in convert(
        [example()], "--max_seq_length=67", "--max_query_length=64", status=2
    )
    assert "no [Q]" in convert([example()], "--vocab=bert-base-cased", status=1)


@pytest.mark.parametrize(
    ("name", "pieces"), [("[zq]", [1031, 1062, 4160, 1033]), ("zq", [1031, 1, 1033])]
)
def test_a_renamed_token_is_matched_unless_it_is_in_brackets(wordpiece, tmp_path, name, pieces):
    uncased = Path(__file__).parents[2] / "vocab/bert-base-uncased.txt"
    vocab = tmp_path / "vocab.txt"
    vocab.write_bytes(uncased.read_bytes().replace(b"[unused0]", name.encode()))
    encoded = wordpiece("encode", f"--vocab_file={vocab}", stdin=b"[zq]").stdout
    assert list(map(int, encoded.split())) == [CLS, *pieces, SEP]
    assert wordpiece("decode", f"--vocab_file={vocab}", stdin=b"1").stdout.decode() == f"{name}\n"


def test_members_that_no_feature_needs_are_passed_over(convert):
    plain = example(long=1, short=[(2, 4)])
    full = in_original_layout(example(long=1, short=[(2, 4)]))
    [annotation] = full["annotations"]
    spans = [annotation["long_answer"], *annotation["short_answers"]]
    for part in [full, annotation, *spans, *full["document_tokens"]]:
        part["start_byte"] = {"token": [1], "start_token": 9}
    assert convert([full]) == convert([plain])
