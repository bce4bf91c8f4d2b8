"""The files that `pretrain --output_file` names."""

import gzip

import pytest

TEXT = "One.\nTwo.\n\nThree.\nFour.\n"


@pytest.fixture
def run(wordpiece, tmp_path):
    (tmp_path / "in.txt").write_text(TEXT)

    def call(*flags, status=0):
        result = wordpiece("pretrain", "--input_file=*.txt", *flags, status=status, cwd=tmp_path)
        return result.stderr.decode()

    return call


@pytest.mark.parametrize(
    ("path", "message"), [("in.txt", "in.txt is an input"), ("gs://x", "names no bucket")]
)
def test_a_refusal_does_not_blame_output_dir(run, tmp_path, path, message):
    refusal = run(f"--output_file={path}", "--format=jsonl", status=2)
    assert message in refusal and "--output_dir" not in refusal
    assert (tmp_path / "in.txt").read_text() == TEXT


def test_records_are_what_their_name_says_or_are_refused(run, tmp_path):
    assert "--compression=gzip" in run("--output_file=a,a.gz", status=2)
    assert "--format=parquet" in run("--output_file=a.parquet", status=2)
    assert "--format=jsonl" in run("--output_file=a.jsonl", status=2)
    assert "would hold jsonl" in run("--output_file=a.tfrecord", "--format=jsonl", status=2)
    assert "would hold tfrecord" in run("--output_file=a.csv", status=2)
    run("--output_file=a")
    run("--output_file=b.gz", "--compression=gzip")
    assert gzip.decompress((tmp_path / "b.gz").read_bytes()) == (tmp_path / "a").read_bytes()
