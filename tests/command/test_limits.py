"""The documented limits, under caps that a command which read a whole bomb would break."""

import gzip
import os
import resource
import struct
import subprocess
from pathlib import Path

import pytest

SAMPLE = Path(__file__).resolve().parents[2] / "examples/squad-sample.json"
MIB = 1 << 20
CAPS = {resource.RLIMIT_AS: 2048 * MIB, resource.RLIMIT_CPU: 20, resource.RLIMIT_FSIZE: 64 * MIB}

pytestmark = pytest.mark.skipif(
    "WORDPIECE_SANITIZER" in os.environ, reason="sanitizers need address space"
)

SQUAD = "squad --output_dir=out --train_file=bomb"
CLASSIFY = "classify --output_dir=out --train_file=bomb"
NQ = "nq --output_dir=out --train_file=bomb"
ANSWERS = "answers --output_dir=out --predict_file=sample.json --logits=bomb"
ANSWERS += " --vocab_file=bert-base-uncased --max_seq_length=384 --doc_stride=128"


@pytest.fixture
def capped(wordpiece_path, tmp_path):
    """Gives the messages of a command line, whose input is the file `bomb`."""
    (tmp_path / "sample.json").symlink_to(SAMPLE)

    def set_caps():
        for kind, most in CAPS.items():
            resource.setrlimit(kind, (most, most))

    def run(line, content=b"", status=1):
        (tmp_path / "bomb").write_bytes(content)
        done = subprocess.run(
            [wordpiece_path, *line.split(), "--threads=2"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=tmp_path,
            preexec_fn=set_caps,
        )
        (tmp_path / "bomb").unlink()
        assert done.returncode == status, done.stderr
        assert status == 0 or not list(tmp_path.glob("out/*"))
        return done.stderr.decode()

    return run


def bomb(start, filler):
    """A gzip file that inflates to 8 GiB."""
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * 8192


@pytest.mark.parametrize(
    "line",
    [SQUAD, CLASSIFY, NQ, ANSWERS, f"{ANSWERS} --manifest=bomb", "encode --vocab_file=bomb"],
)
def test_deep_nesting(capped, line):
    assert "256 deep" in capped(line, b'{"x": ' + b"[" * MIB)


@pytest.mark.parametrize(
    ("line", "start", "filler"),
    [
        (SQUAD, b'{"data": [{"paragraphs": [{"context": "', b"a "),
        (CLASSIFY, b"text,label\n", b"a "),
        (f"{CLASSIFY} --quoting=csv", b'text,label\n"', b"a" * 63 + b"\n"),
        (CLASSIFY, b'{"text": "', b"a "),
        (NQ, b'{"document_text": "', b"a "),
        (ANSWERS, b'{"start_logits": [', b"0.00000000000000000001, "),
        ("decode bomb", b"", b"101 "),
    ],
    ids=["squad", "csv", "quoted csv", "jsonl", "nq", "answers", "decode"],
)
def test_an_endless_string_or_row(capped, line, start, filler):
    assert "256 MiB" in capped(line, bomb(start, filler))


def test_endless_predictions(capped):
    assert "limit of 1 GiB" in capped("score sample.json bomb", bomb(b'{"light-1": "', b"a "))


def test_an_array_that_claims_more_than_it_has(capped):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': (6, 2, {2**40})}}\n".encode()
    assert "bomb" in capped(ANSWERS, b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
    assert "header is over" in capped(ANSWERS, b"\x93NUMPY\2\0" + struct.pack("<I", 2**32 - 1))


def test_a_vocabulary_of_too_many_entries(capped):
    specials = b"[UNK]\n[CLS]\n[SEP]\n"
    assert "16 million" in capped("encode --vocab_file=bomb", specials + b"\n" * (16_000_000 - 2))


@pytest.mark.parametrize("line", ["encode --vocab_file=huge", f"{ANSWERS} --manifest=huge"])
def test_a_file_too_large_to_read_whole(capped, tmp_path, line):
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(1024 * MIB + 1)
    assert "limit of 1 GiB" in capped(line)


@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("encode bomb --format=npy --output=ids.npy", b"a\n"),
        (SQUAD, SAMPLE.read_bytes()),
        (CLASSIFY, b"text,label\na,1\n"),
    ],
    ids=["encode", "squad", "classify"],
)
def test_the_longest_sequence(capped, line, content):
    assert f"at most {MIB}" in capped(f"{line} --max_seq_length={MIB + 1}", content, status=2)
    capped(f"{line} --max_seq_length={MIB}", content, status=0)
