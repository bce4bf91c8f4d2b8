"""No text is cut unasked: `classify` and `encode --format=npy` choose a length that holds it."""

import json

import numpy as np
import pytest
from test_classify import CLS, SEP, A, Run, table

LENGTHS = [(126, 128), (127, 256), (254, 256), (255, 384), (510, 512)]


@pytest.fixture
def run(wordpiece, tmp_path):
    return Run(wordpiece, tmp_path)


def paragraphs(*sizes):
    return table([("a " * size, i % 2) for i, size in enumerate(sizes)])


@pytest.mark.parametrize(("size", "length"), LENGTHS)
def test_paragraphs_keep_all_their_tokens(run, size, length):
    sizes = [1] * 300 + [size, 2]
    run("--shuffle", "--keep=label", train=paragraphs(*sizes))
    assert sorted(run.ids(), key=len) == [[CLS, *[A] * each, SEP] for each in sorted(sizes)]
    assert {len(ids) for ids in run.feature("input_ids")} == {length}


def test_a_long_row_in_any_split_gives_the_output_of_that_length(run):
    def output(*flags):
        splits = {"train": paragraphs(*[40] * 3000), "predict": paragraphs(1, 200)}
        run("--eval_fraction=0.1", "--threads=3", *flags, **splits)
        return {path.name: path.read_bytes() for path in run.out.iterdir()}

    assert output() == output("--max_seq_length=256")


def test_rows_that_fit_no_length_are_refused_with_their_share(run):
    run(train=paragraphs(1, 200, 511, 600, 3, 4, 5, 6), status=1)
    assert (
        "2 of 8 rows (25.0%) need more than 512 tokens, and the longest needs 602" in run.messages
    )
    assert "--max_seq_length" in run.messages and "--doc_stride" in run.messages
    assert not list(run.out.glob("*"))


def test_the_length_stays_within_the_model(run, tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n")
    (tmp_path / "config.json").write_text(json.dumps({"max_position_embeddings": 200}))
    assert len(run(f"--model={tmp_path}", train=paragraphs(1, 198)).feature("input_ids")[0]) == 200
    assert "than 200" in run(f"--model={tmp_path}", train=paragraphs(1, 199), status=1).messages


def test_windows_keep_the_first_text_whole(run):
    run(
        "--doc_stride=64", train=table([("a " * 100, "b " * 900, 0)], ("text_a", "text_b", "label"))
    )
    assert {(len(ids), ids.count(A)) for ids in run.feature("input_ids")} == {(256, 100)}


def test_a_later_run_cuts_only_if_training_did(run):
    run(train=paragraphs(1, 2))
    assert "train.manifest.json" in run(eval=paragraphs(200), status=1).messages
    run("--max_seq_length=5", train=paragraphs(1, 9))
    assert run(eval=paragraphs(200)).feature("input_ids", "eval") == [[CLS, A, A, A, SEP]]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("output", ["ids.npy", "-"])
def test_an_array_widens_for_its_longest_row(wordpiece, tmp_path, threads, output):
    def encode(lines, *flags):
        flags += ("--format=npy", f"--output={output}", f"--threads={threads}")
        done = wordpiece("encode", *flags, stdin="\n".join(lines), cwd=tmp_path)
        return done.stdout if output == "-" else (tmp_path / output).read_bytes()

    short = [f"line {number} of many" for number in range(2500)]
    in_parts = ("a" + " " * 200) * 300
    lines = [*short, "a " * 200, *short, in_parts, *short]
    assert encode(lines) == encode(lines, "--max_seq_length=384")
    assert encode(short) == encode(short, "--max_seq_length=128")


@pytest.mark.parametrize(("size", "length"), LENGTHS)
def test_an_array_has_the_least_length_that_holds_it(wordpiece, tmp_path, size, length):
    wordpiece("encode", "--format=npy", f"--output={tmp_path}/ids.npy", stdin="a " * size)
    padding = [0] * (length - size - 2)
    assert np.load(tmp_path / "ids.npy").tolist() == [[CLS, *[A] * size, SEP, *padding]]


def test_an_array_that_would_cut_is_refused(wordpiece, tmp_path):
    text = "a\n" + "a " * 511 + "\n" + "a " * 50000
    done = wordpiece("encode", "--format=npy", f"--output={tmp_path}/ids.npy", stdin=text, status=1)
    assert b"2 of 3 rows (66.7%)" in done.stderr and b"--max_seq_length" in done.stderr
    assert not list(tmp_path.iterdir())
