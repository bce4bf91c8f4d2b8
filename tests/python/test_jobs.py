"""The converters as functions."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from wordpiece import __version__, answers, classify, score, squad, stats

CONTEXT = "The lighthouse was built in 1851 by Ada Marsh."
ROW = {
    "id": "q1",
    "question": "When was it built?",
    "context": CONTEXT,
    "answers": {"text": ["1851"], "answer_start": [CONTEXT.index("1851")]},
}


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(json.dumps(ROW) + "\n")
    return path


def test_squad_writes_what_the_installed_command_does(data, tmp_path, capsys):
    manifests = squad(
        train_file=[data, data], output_dir=tmp_path / "a", shuffle=False, doc_stride=None
    )
    command = Path(sysconfig.get_path("scripts"), "wordpiece")
    flags = [f"--train_file={data}"] * 2 + [f"--output_dir={tmp_path}/b", "--noshuffle", "--quiet"]
    subprocess.run([command, "squad", *flags], check=True)
    assert manifests == {"train": json.loads((tmp_path / "a/train.manifest.json").read_text())}
    records = [(tmp_path / name / "train.tf_record").read_bytes() for name in "ab"]
    assert records[0] == records[1] != b""
    assert "2 records" in capsys.readouterr().err
    assert __version__ in subprocess.check_output([command, "--version"], text=True)


def test_classify_takes_a_list_of_labels(tmp_path, capsys):
    table = tmp_path / "table.csv"
    table.write_text("text,label\ngood,yes\nbad,no\n")
    flags = {"train_file": table, "output_dir": tmp_path, "format": "jsonl", "quiet": True}
    assert classify(**flags, labels=["yes", "no"])["train"]["labels"] == ["yes", "no"]
    assert capsys.readouterr().err == ""
    with pytest.raises(ValueError, match="comma"):
        classify(**flags, labels=["yes", "no, never"])


def test_from_logits_to_a_score(data, tmp_path):
    squad(predict_file=data, output_dir=tmp_path, max_seq_length=96, quiet=True)
    peak = [9.0 * (place == 12) for place in range(96)]
    logits = tmp_path / "logits.jsonl"
    logits.write_text(json.dumps({"unique_id": 10**9, "start_logits": peak, "end_logits": peak}))
    manifest = tmp_path / "eval.manifest.json"
    answers(predict_file=data, logits=logits, manifest=manifest, output_dir=tmp_path, quiet=True)
    assert score(data, tmp_path / "predictions.json", quiet=True)["exact"] == 100


PEAK = 9 * np.eye(1, 96, 12)
BOTH = np.stack([PEAK, PEAK], axis=1)


@pytest.mark.parametrize(
    ("logits", "flags"),
    [
        (BOTH, {}),
        ((PEAK, PEAK), {}),
        (SimpleNamespace(predictions=(PEAK, PEAK)), {}),
        ({"start_logits": PEAK.tolist(), "end_logits": [PEAK[0]]}, {}),
        ({"logits": BOTH, "unique_ids": [10**9]}, {"num_shards": 2}),
        ([BOTH, BOTH[:0]], {"num_shards": 2}),
        (BOTH[:, :, :40], {"padding": False}),
    ],
)
def test_answers_takes_logits_in_memory(data, tmp_path, logits, flags):
    shared = {"predict_file": data, "output_dir": tmp_path / "out", "quiet": True}
    squad(**shared, max_seq_length=96, **flags)
    answers(**shared, logits=logits)
    assert score(data, tmp_path / "out/predictions.json")["exact"] == 100


def test_errors_become_the_usual_exceptions(data, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.json"):
        squad(train_file=tmp_path / "absent.json", output_dir=tmp_path)
    with pytest.raises(ValueError, match="doc_stride"):
        squad(train_file=data, output_dir=tmp_path, doc_strid=64)
    with pytest.raises(TypeError, match="doc_stride"):
        squad(train_file=data, output_dir=tmp_path, doc_stride={})
    with pytest.raises(OSError, match=r"rows\.jsonl"):
        squad(train_file=data, output_dir=data / "out")
    data.write_text('{"data": [')
    with pytest.raises(ValueError, match=r"rows\.jsonl"):
        squad(train_file=data, output_dir=tmp_path)


def test_warnings_become_pythons(data, tmp_path):
    with pytest.warns(UserWarning, match="case"):
        squad(
            train_file=data, output_dir=tmp_path, vocab_file="bert-base-cased", do_lower_case=True
        )


def test_ctrl_c_stops_a_conversion_that_would_never_end(tmp_path):
    script = "import wordpiece; wordpiece.squad(predict_file='-', output_dir='out', threads=2)"
    rows = (json.dumps(ROW) + "\n").encode() * 1000
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        bufsize=0,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `&` would ignore it.
    ) as child:
        child.stdin.write(rows * 2)  # More than a pipe holds, so the job is reading by now.
        child.send_signal(signal.SIGINT)
        with pytest.raises(BrokenPipeError):
            for _ in range(5000):
                child.stdin.write(rows)
        assert b"KeyboardInterrupt" in child.stderr.read()
    assert [name for _, _, names in os.walk(tmp_path) for name in names] == []


def test_stats_returns_its_figures_and_writes_none(data, tmp_path):
    assert stats(data)["input_format"] == "squad"
    with pytest.raises(TypeError, match="takes no output"):
        stats(data, output=tmp_path / "figures")
