"""No command lets a stranger's text drive the terminal or break JSON, wherever that text stands."""

import csv
import json
import unicodedata

import numpy as np
import pytest
from framing import example, frame

# Escape sequences, their C1 forms, DEL, line ends, and what ends or escapes a JSON string.
NASTY = 'Z\x1b[2J\x1b]0;title\x07\x9b1m\x90\x85\x7f\x08\r\n"\\Z'
NAME = NASTY.replace("[", "") + "\udc9b\udcff"  # A file's name may hold any bytes.
TOKEN = NASTY.replace("\n", "")
LONG = "\x9b" * 2000  # Each message cuts this somewhere.
ESCAPED = (b"\\x1B", b"\\u001b")

VOCAB = f"--vocab_file={NAME}/vocab.txt"
OUT = f"--output_dir={NAME}/out"
COLUMNS = "--text=1 --label=2 --header=true"
SHORT = "--max_seq_length=8 --max_query_length=1 --doc_stride=2"
ANSWERS = f"answers --model=bert-base-uncased {SHORT} --predict_file={NAME}/one.json {OUT}"

# Command lines, split at spaces, with their exit status.
RUNS = {
    "encode": (0, f"encode {NAME}/text --output={NAME}/ids"),
    "encode bad byte": (1, f"encode {NAME}/latin1"),
    "encode tokens": (0, f"encode {NAME}/text --format=tokens --vocab={NAME}/added"),
    "encode jsonl": (0, f"encode {NAME}/text --format=jsonl --vocab={NAME}/added"),
    "encode no file": (1, f"encode {NAME}/none"),
    "encode bad model": (1, f"encode --vocab={NAME}/bad.json"),
    "encode bad encoding": (2, f"encode --encoding={NASTY}"),
    "decode": (0, f"decode {NAME}/ids {VOCAB}"),
    "decode bad id": (1, f"decode {NAME}/text"),
    "chunk": (0, f"chunk {NAME}/text"),
    "stats": (0, f"stats {NAME}/table {COLUMNS} {VOCAB}"),
    "stats json": (0, f"stats {NAME}/table {COLUMNS} --json {VOCAB}"),
    "train": (0, f"train {NAME}/text --vocab_size=99 --special_tokens={TOKEN} {OUT}"),
    "pretrain": (0, f"pretrain --input_file={NAME}/text --pack --format=jsonl {OUT}"),
    "pretrain no file": (1, f"pretrain --input_file={NAME}/none {OUT}"),
    "squad": (0, f"squad --train_file={NAME}/squad.json --format=jsonl {VOCAB} {OUT}"),
    "squad strict": (1, f"squad --train_file={NAME}/squad.json --strict {OUT}"),
    "squad bad JSON": (1, f"squad --train_file={NAME}/text {OUT}"),
    "classify": (0, f"classify --train_file={NAME}/table {COLUMNS} {VOCAB} {OUT}"),
    "classify columns": (1, f"classify --train_file={NAME}/table {OUT}"),
    "classify label": (
        1,
        f"classify --train_file={NAME}/table {COLUMNS} --labels=a {OUT}",
    ),
    "tag": (0, f"tag --train_file={NAME}/words {VOCAB} {OUT}"),
    "tag unknown": (1, f"tag --train_file={NAME}/words --labels=a {OUT}"),
    "nq": (0, f"nq --predict_file={NAME}/nq.json --format=jsonl {OUT}"),
    "nq bad id": (1, f"nq --train_file={NAME}/bad.json {OUT}"),
    "inspect": (0, f"inspect {NAME}/eval.tf_record --show=1 {VOCAB}"),
    "inspect json": (0, f"inspect {NAME}/eval.tf_record --json"),
    "inspect manifest": (1, f"inspect {NAME}/train.tf_record --strict"),
    "answers": (0, f"{ANSWERS} --logits={NAME}/logits.npy"),
    "answers bad type": (1, f"{ANSWERS} --logits={NAME}/bad.npy"),
    "score": (0, f"score {NAME}/squad.json {NAME}/predictions.json"),
    "score no answers": (1, f"score {NAME}/one.json {NAME}/predictions.json"),
    "bad command": (2, NASTY),
    "bad flag": (2, f"score --{NASTY}=1"),
    "bad value": (2, f"squad --format={NASTY}{LONG}"),
}


def question(name, answer):
    answers = [{"text": answer, "answer_start": 0}]
    return {"id": name, "question": NASTY, "context": f"fox {NASTY}", "answers": answers}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / NAME
    (folder / "added").mkdir(parents=True)
    vocab = f"[UNK]\n[CLS]\n[SEP]\n{TOKEN}\nfox\n".encode()
    files = {
        "vocab.txt": vocab,
        "added/vocab.txt": vocab,
        "added/tokenizer_config.json": {"additional_special_tokens": [TOKEN]},
        "text": TOKEN.encode() + b"\n",  # Without it, the CR would end a line.
        "latin1": b"caf\xe9 \x1b\x9b au lait",
        "words": {"tokens": [NASTY], "tags": [NASTY]},
        "ids": b"3 4",
        "bad.json": {"example_id": NASTY, "model": {"type": NASTY + LONG}},
        "squad.json": [question(NASTY + "\0", NASTY[::-1]), question(LONG, "fox")],
        "one.json": {"id": NASTY, "question": "q", "context": NASTY[:5] + "\x9b"},
        "predictions.json": {LONG: NASTY},
        "nq.json": {
            "example_id": 1,
            "question_text": NASTY,
            "document_text": NASTY,
            "long_answer_candidates": [{"start_token": 0, "end_token": 1}],
        },
        "eval.tf_record": frame(example({"input_ids": [3], NAME: [NASTY.encode()], LONG: [1]})),
        "train.tf_record": frame(b""),
        "train.manifest.json": {"format_version": 1, "settings": {"format": NASTY}},
        "bad.npy": b"\x93NUMPY\1\0\x25\0'fortran_order':False,'descr':'\x1b[2J\x9b'",
    }
    for name, content in files.items():
        is_raw = isinstance(content, bytes)
        (folder / name).write_bytes(content if is_raw else json.dumps(content).encode())
    with (folder / "table").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[NASTY, LONG], ["fox", NASTY + "\0"], ["fox", LONG]])
    np.save(folder / "logits.npy", np.zeros((1, 2, 8), np.float32))
    return folder


def assert_printable(data):
    controls = {c for c in data.decode("utf-8") if unicodedata.category(c) == "Cc"}
    assert controls <= {"\n"}
    assert b'\n"\\Z' not in data, "a line feed in the input began a line of the output"


def assert_json(data, has_lines):
    assert_printable(data)
    for document in data.splitlines() if has_lines else [data]:
        json.loads(document, parse_constant=pytest.fail)


def test_every_command_is_tried(wordpiece):
    lines = wordpiece("--help").stdout.decode().split("Commands:\n")[1].split("\n\n")[0]
    assert {line.split()[0] for line in lines.splitlines()} <= RUNS.keys()


@pytest.mark.parametrize("name", RUNS)
def test_text_stays_text(wordpiece, folder, name):
    status, line = RUNS[name]
    result = wordpiece(*line.split(" "), status=status, cwd=folder.parent)
    assert any(escape in result.stdout + result.stderr for escape in ESCAPED)
    assert_printable(result.stdout)
    assert_printable(result.stderr)
    if name in ("encode jsonl", "chunk", "stats json", "inspect json", "score"):
        assert_json(result.stdout, has_lines=name in ("encode jsonl", "chunk"))
    for path in folder.glob("out/*.json*"):
        assert_json(path.read_bytes(), has_lines=path.suffix == ".jsonl")
