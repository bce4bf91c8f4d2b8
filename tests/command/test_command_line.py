"""Flags, help, exit statuses and signals."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "flags",
    ["--add_special_tokens=False", "--noadd-special-tokens", "--add-special-tokens false"],
)
def test_a_boolean_has_several_spellings(wordpiece, flags):
    assert wordpiece("encode", *flags.split(), "--format", "ids", stdin="hello").stdout == b"7592\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("encdoe", "did you mean encode?"),
        ("encode --max_seq_len=9", "did you mean --max_seq_length?"),
        ("encode --format=xml", "takes ids|tokens|jsonl|npy|bin"),
        ("--generate=csh", "takes man|bash|zsh|fish"),
        ("encode --format", "--format needs a value"),
        ("encode --max_seq_length=-1", "whole number"),
        ("encode --max_seq_length=1048577", "at most 1048576"),
        ("encode --max_seq_length=2", "leaves no room"),
        ("answers stray.json", "takes only flags"),
        ("classify data.csv", "--train_file=data.csv"),
        ("squad --stride=64", "did you mean --doc_overlap?"),
        ("squad --validation_file=dev.json", "did you mean --predict_file?"),
        ("classify --validation-file dev.csv", "did you mean --eval_file?"),
        (
            "squad --do_predict --predict_file= --output_dir=out",
            "--do_predict needs --predict_file",
        ),
        ("encode --flagfile", "--flagfile needs a value"),
        ("classify --text_pair=a --text-pair b", '--text_pair is given twice, as "a" and as "b"'),
        ("tag --keep=a --keep=b", "give it once, as --keep=COLUMN,..."),
        ("encode --format=a\u202eb\u2066", r'"a\xE2\x80\xAEb\xE2\x81\xA6"'),
    ],
)
def test_bad_usage_is_named(wordpiece, line, message):
    assert message in wordpiece(*line.split(), status=2).stderr.decode()


def test_the_last_of_a_flags_names_counts(wordpiece, tmp_path):
    pages = ["".join(f"Line {line} of {page}.\n" for line in "abcdef") for page in range(9)]
    (tmp_path / "corpus.txt").write_text("\n".join(pages))

    def records(*flags):
        files = ["--input_file=corpus.txt", "--output_file=out.tfrecord"]
        wordpiece("pretrain", *files, *flags, cwd=tmp_path)
        return (tmp_path / "out.tfrecord").read_bytes()

    assert records("--random_seed=1", "--seed=2") == records("--seed=2") != records("--seed=1")
    assert records("--seed=1", "--random_seed=-2") == records("--seed=2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_flag_file_stands_for_its_lines(wordpiece, tmp_path, encoding):
    (tmp_path / "inner").write_text("--format\ntokens\n--add_special_tokens")
    lines = "# A comment\r\n\r\n// Another\r\n  --flagfile=inner \r\n"
    (tmp_path / "outer").write_bytes(lines.encode(encoding))
    flags = ["--format=ids", "--flagfile", "outer", "--noadd_special_tokens", "-flagfile="]
    assert wordpiece("encode", *flags, stdin="hello", cwd=tmp_path).stdout == b"hello\n"


def test_a_flag_file_must_exist_and_end(wordpiece, tmp_path):
    assert b"--flagfile: " in wordpiece("encode", "--flagfile=loop", cwd=tmp_path, status=1).stderr
    (tmp_path / "loop").write_text("--flagfile=loop\n" * 2)
    assert b"name itself" in wordpiece("encode", "--flagfile=loop", cwd=tmp_path, status=2).stderr


def test_an_empty_path_means_no_file(wordpiece, tmp_path):
    sample = Path(__file__).parents[2] / "examples/squad-sample.json"
    files = [f"--train_file={sample}", f"--predict_file={sample}", "--predict_file="]
    result = wordpiece("squad", *files, "--logtostderr", f"--output_dir={tmp_path}")
    assert [path.name for path in tmp_path.glob("*.tf_record")] == ["train.tf_record"]
    assert b"--logtostderr" in result.stderr


def test_help_and_what_is_generated_have_every_command_and_flag(wordpiece):
    commands = re.findall(r"^  (\w+) +[A-Z]", wordpiece("--help").stdout.decode(), re.MULTILINE)
    assert {"encode", "squad", "score"} <= set(commands)
    manual, *completions = (
        wordpiece("--generate", kind).stdout.decode() for kind in ["man", "bash", "zsh", "fish"]
    )
    for name in commands:
        text = wordpiece(name, "--help").stdout.decode().split("Accepted and unused:")[0]
        assert f"wordpiece {name}" in text.split("Example:")[1]
        section = manual.split(f'.SH "wordpiece {name} ')[1].split("\n.SH")[0]
        flags = re.findall(r"^  --(\w+)", text, re.MULTILINE)
        assert flags == re.findall(r"^\.TP\n\\fB\\-\\-(\w+)", section, re.MULTILINE)
        assert len(flags) == len(set(flags))
        for script in completions:
            assert set(flags) <= set(re.findall(r"(?:--|-l )(\w+)", script))
    assert b"Unicode" in wordpiece("--version").stdout


def test_help_starts_with_the_flags_that_most_runs_need(wordpiece):
    text = wordpiece("classify", "--help").stdout.decode()
    common = text.split("Common flags:")[1].split("\n\n")[0]
    assert text.index("Common flags:") < text.index("\n  --")
    assert all(f"--{name}" in common for name in ["train_file", "label", "model", "output_dir"])
    assert "--escape_char" not in common


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_earlier_output(wordpiece_path, interruptible, tmp_path, number):
    output = tmp_path / "ids.txt"
    output.write_text("earlier")
    with subprocess.Popen(
        [wordpiece_path, "encode", f"--output={output}", *interruptible],
        stdin=subprocess.PIPE,
    ) as process:
        process.stdin.write(b"more than a pipe holds\n" * 20_000)
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(30) == -number
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(wordpiece_path):
    def encode_to(output):
        line = [wordpiece_path, "encode"]
        return subprocess.run(line, input=b"a\n", stdout=output, stderr=subprocess.PIPE)

    reader, writer = os.pipe()
    os.close(reader)
    closed = encode_to(writer)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (-signal.SIGPIPE, b"")
    with open("/dev/full", "wb") as device:
        full = encode_to(device)
    assert full.returncode == 1
    assert b"No space left" in full.stderr


@pytest.mark.parametrize("pattern", ["*/part", "*/p*", "*/../a/part", "./*/", "[a]/../*/part"])
def test_a_glob_reports_a_folder_that_it_cannot_enter(wordpiece, tmp_path, pattern):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/part").write_text("a\n")
    (tmp_path / "file").touch()
    (tmp_path / "dangling").symlink_to("nowhere")
    assert wordpiece("encode", "*/part", cwd=tmp_path).stdout == b"101 1037 102\n"
    (tmp_path / "loop").symlink_to("loop")
    message = wordpiece("encode", pattern, cwd=tmp_path, status=1).stderr
    assert b"cannot list" in message
    assert b"loop: " in message


@pytest.mark.parametrize(
    ("columns", "line"), [(30, rb"reading \[[# ]{14}\] +\d+%"), (0, rb"reading \[[# ]{30}\] +\d+%")]
)
def test_the_progress_bar_fits_the_terminal(wordpiece_path, tmp_path, columns, line):
    path = tmp_path / "long.txt"
    path.write_text("a b c\n" * 1_000_000)
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    command = [wordpiece_path, "encode", "--threads=1", path]
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=env) as process:
        # A slow reader makes the run last long enough to have a bar.
        while not select.select([screen], [], [], 0.02)[0]:
            assert process.stdout.read(1 << 16)
        drawn = os.read(screen, 1000)
        process.kill()
    os.close(screen)
    os.close(terminal)
    assert re.match(b"\r" + line + b"\033", drawn)
