"""`encode` and `decode`."""

import gzip
import json
import random
import subprocess
import time

import numpy as np
import pytest

TEXT = "Hello, wörld!\n\nunaffable"
ROWS = [[101, 7592, 1010, 2088, 999, 102], [101, 102], [101, 14477, 20961, 3468, 102]]
IDS = "".join(" ".join(map(str, row)) + "\n" for row in ROWS).encode()


def test_formats(wordpiece, tmp_path):
    def encode(*flags):
        return wordpiece("encode", *flags, stdin=TEXT).stdout

    assert encode() == IDS
    assert encode("--format=tokens").endswith(b"[CLS] una ##ffa ##ble [SEP]\n")
    assert np.frombuffer(encode("--format=bin"), "<u4").tolist() == [*ROWS[0], *ROWS[1], *ROWS[2]]
    for unit, world in (("chars", [7, 12]), ("bytes", [7, 13])):
        first = json.loads(encode("--format=jsonl", f"--offsets={unit}").splitlines()[0])
        assert (first["ids"], first["tokens"][3], first["offsets"][3]) == (ROWS[0], "world", world)
    encode("--format=npy", "--max_seq_length=4", f"--output={tmp_path}/ids.npy")
    expected = [[101, 7592, 1010, 102], [101, 102, 0, 0], [101, 14477, 20961, 102]]
    assert np.load(tmp_path / "ids.npy").tolist() == expected


def test_files_as_people_save_them(wordpiece, tmp_path):
    (tmp_path / "1.txt").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "2.txt").write_bytes(gzip.compress(TEXT.encode("cp1252")))
    assert wordpiece("encode", tmp_path / "*.txt", "--encoding=windows-1252").stdout == IDS * 2
    message = wordpiece("encode", tmp_path / "*.txt", status=1).stderr
    assert b"2.txt, line 1, column 9" in message and b"--encoding=windows-1252" in message
    refusal = wordpiece("encode", tmp_path / "1.txt", "--output", tmp_path / "1.txt", status=2)
    assert b"overwrite" in refusal.stderr


@pytest.mark.parametrize("threads", [1, 7])
def test_a_line_longer_than_a_block_is_one_row(wordpiece, threads):
    pieces = {"hello": 7592, "wörld": 2088, "!": 999}
    words = random.Random(1).choices(list(pieces), k=150_000)
    line = " ".join(words)
    text = f"hello\n{line}\n!\n{line}"

    def encode(*flags):
        return wordpiece("encode", f"--threads={threads}", *flags, stdin=text).stdout.splitlines()

    long_row = [101, *map(pieces.get, words), 102]
    expected = [[101, 7592, 102], long_row, [101, 999, 102], long_row]
    assert [list(map(int, row.split(b" "))) for row in encode()] == expected
    rows = list(map(json.loads, encode("--format=jsonl")))
    assert [row["ids"] for row in rows] == expected
    assert [line[start:end] for start, end in rows[3]["offsets"][1:-1]] == words
    assert list(map(int, encode("--max_seq_length=9")[1].split())) == [*long_row[:8], 102]


def test_cr_ends_lines_in_a_file_with_no_lf(wordpiece):
    assert wordpiece("encode", stdin=TEXT.replace("\n", "\r")).stdout == IDS
    one_row = b"101 1037 1038 102\n"
    assert wordpiece("encode", stdin="a\rb\n").stdout == one_row
    assert wordpiece("encode", "--input_format=lines", stdin="a\rb").stdout == one_row
    assert b"line 40001" in wordpiece("encode", stdin="a\r" * 40000 + "\n", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("text", [TEXT, "да нет\n", "你好。世界\n"])
def test_wide_text_without_a_bom_needs_its_byte_order(wordpiece, text, encoding):
    data = text.encode(encoding)
    refusal = wordpiece("encode", stdin=data, status=1)
    assert b"--encoding" in refusal.stderr
    assert b"UTF-16LE" in wordpiece("encode", "--encoding=utf16", stdin=data, status=1).stderr
    named = wordpiece("encode", f"--encoding={encoding[:6]}{encoding[7:]}", stdin=data)
    assert named.stdout == wordpiece("encode", stdin=text).stdout


def test_a_stray_nul_is_deleted(wordpiece):
    result = wordpiece("encode", stdin=TEXT.replace("una", "u\0n\0a"))
    assert (result.stdout, result.stderr) == (IDS, b"")


def test_decode(wordpiece):
    result = wordpiece("decode", "--skip_special_tokens", stdin=IDS + b"[7592, 999]\r\n")
    assert result.stdout == b"hello, world!\n\nunaffable\nhello!\n"
    refusal = wordpiece("decode", stdin="101\n101 30522\n", status=1)
    assert b'line 2, column 5: expected an id from 0 to 30521, found "30522"' in refusal.stderr


def test_a_token_cannot_drive_the_terminal(wordpiece, tmp_path):
    vocab = tmp_path / "vocab.txt"
    vocab.write_text("[UNK]\n[CLS]\n[SEP]\n\x1b[2J\n")
    assert wordpiece("decode", "--vocab", vocab, stdin="3").stdout == b"\\x1B[2J\n"


def test_a_glob_of_hidden_folders_stays_in_its_folder(wordpiece, tmp_path):
    (tmp_path / "data/.hidden").mkdir(parents=True)
    for name, text in ("data/.hidden/a.txt", "a"), ("data/b.txt", "b"), ("c.txt", "c"):
        (tmp_path / name).write_text(text)
    result = wordpiece("encode", "--format=tokens", "./data/.*/*.txt", cwd=tmp_path)
    assert result.stdout == b"[CLS] a [SEP]\n"


@pytest.mark.parametrize("command", ["encode", "decode", "chunk", "stats"])
def test_an_output_is_what_its_name_says_or_is_refused(wordpiece, tmp_path, command):
    def written(name, status=0):
        result = wordpiece(command, f"--output={name}", stdin=text, cwd=tmp_path, status=status)
        return (tmp_path / name).read_bytes() if status == 0 else result.stderr

    text = "101 2000\n" * 70_000
    assert gzip.decompress(written("x.txt.GZ")) == written("x.gz.txt")
    assert written("train.pt") == written("train.en")
    for name in ("x.zst", "x.npy", "x.npy.gz", "x.csv", "x.TSV.gz", "x.npz", "x.tfrecord", "x.bin"):
        assert name.encode() in written(name, status=2)
        assert not (tmp_path / name).exists()
    for name, writers in ("x.jsonl", ["chunk"]), ("x.json", ["chunk", "stats"]):
        if command in writers:
            content = written(name)
            assert json.loads(content if command == "stats" else content.splitlines()[0])
        else:
            assert b"would hold" in written(name, status=2)


def test_a_table_that_trickles_in_is_not_written_to_a_file(wordpiece_path, tmp_path):
    line = [wordpiece_path, "encode", "--output", tmp_path / "ids.txt"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"text,label\n")
        process.stdin.flush()
        time.sleep(0.2)
        assert b"--text=COLUMN" in process.communicate(b"good,1\nbad,0\n", timeout=60)[1]
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["jsonl", "npy", "bin"])
def test_each_format_may_have_its_own_name(wordpiece, tmp_path, kind):
    path = tmp_path / f"x.{kind}"
    assert f"--format={kind}".encode() in wordpiece("encode", "-o", path, status=2).stderr
    wordpiece("encode", f"--format={kind}", "-o", path, stdin="a")
    assert path.read_bytes() == wordpiece("encode", f"--format={kind}", stdin="a").stdout


@pytest.mark.parametrize(
    "flag",
    [
        "header=false",
        "separator=;",
        "quoting=csv",
        "quote_char='",
        "escape_char=^",
        "bad_rows=skip",
    ],
)
@pytest.mark.parametrize(
    "line", ["encode", "chunk", "stats", "train --vocab_size=9 --output_dir=."]
)
def test_a_flag_for_tables_needs_a_column(wordpiece, tmp_path, line, flag):
    result = wordpiece(*line.split(), f"--{flag}", stdin="a\n", status=2, cwd=tmp_path)
    assert f"--{flag.split('=')[0]} is for tables" in result.stderr.decode()


def test_lines_take_an_encoding_and_the_defaults_for_tables(wordpiece):
    flags = ["--encoding=latin1", "--quoting=auto", "--bad_rows=error"]
    assert wordpiece("encode", *flags, stdin=TEXT.encode("latin1")).stdout == IDS


@pytest.mark.parametrize("command", ["encode", "chunk", "stats", "train"])
def test_rows_that_lack_the_key_are_counted(wordpiece, tmp_path, command):
    path = tmp_path / "mixed.jsonl"
    path.write_text('{"body":"b"}\n{"text":"a"}\n{"text":null}\n{"body":"c"}\n')
    flags = ["--vocab_size=6", f"--output_dir={tmp_path}"] if command == "train" else []
    result = wordpiece(command, "--text=text", "--quiet", *flags, path, path)
    warning = f'wordpiece: warning: {path}: took 2 rows without the key "text" as empty\n'
    assert result.stderr.decode() == 2 * warning
    assert command != "encode" or result.stdout == 2 * b"101 102\n101 1037 102\n101 102\n101 102\n"
