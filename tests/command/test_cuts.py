"""Where a read, a block or a batch happens to end in the input changes nothing in the output."""

import json
import random

import pytest

SIZE = 600_000  # Several times the largest batch.
TEXT = 'Café "中文" 😀\\ ΟΔΟΣ\r\n{[x'

SQUAD = {"question": TEXT, "context": TEXT, "answers": [{"text": "中文", "answer_start": 6}]}
NQ = {
    "example_id": 1,
    "question_text": TEXT,
    "document_text": TEXT,
    "long_answer_candidates": [{"start_token": 0, "end_token": 4}],
}
CONVERT = ["--format=jsonl", "--shuffle=false", "--max_seq_length=24", "--output_dir=."]
WINDOWS = ["--max_query_length=2", "--doc_stride=16"]

# The flags, the start of the file, what may follow that without meaning anything, and a row.
CASES = {
    "encode": (["in", "--format=tokens", "--output=train.txt"], "", " ", f"{TEXT}\n"),
    "classify": (
        ["--train_file=in", "--model=bert-base-uncased", "--labels=0,1", *CONVERT],
        "text,label\r\n",
        "\n",
        '"{}",1\r\n'.format(TEXT.replace('"', '""')),
    ),
    "squad": (["--train_file=in", *CONVERT, *WINDOWS], "", " ", json.dumps(SQUAD) + "\n"),
    "nq": (
        ["--train_file=in", "--include_unknowns=1", *CONVERT, *WINDOWS],
        "",
        " ",
        json.dumps(NQ, ensure_ascii=False) + "\n",
    ),
}


@pytest.mark.parametrize("command", CASES)
def test_shifting_the_input_changes_nothing(wordpiece, tmp_path, command):
    flags, start, filler, row = CASES[command]
    count = SIZE // len(row.encode())
    output = "train.txt" if command == "encode" else "train.jsonl"

    def convert(shift, encoding):
        (tmp_path / "in").write_bytes((start + filler * shift + row * count).encode(encoding))
        wordpiece(command, *flags, cwd=tmp_path)
        return (tmp_path / output).read_bytes().splitlines()

    expected = convert(0, "utf-8")
    assert len(expected) >= count
    assert len(expected) % count == 0
    rng = random.Random(command)
    for shift in rng.sample(range(1, len(row.encode())), 10):
        is_same = convert(shift, rng.choice(["utf-8", "utf-8-sig", "utf-16"])) == expected
        assert is_same, f"shifted by {shift}"
