import gzip
import json
import os
import resource
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from framing import delimited, example, feature, frame, with_crc

SAMPLE = Path(__file__).resolve().parents[2] / "examples/squad-sample.json"
QUESTION = {
    "input_ids": [101, 2073, 102, 1999, 3000, 2651, 102, 0],
    "input_mask": [1, 1, 1, 1, 1, 1, 1, 0],
    "start_positions": [3],
    "end_positions": [4],
}
RECORD = frame(example(QUESTION))


def report(wordpiece, *args, stdin=b""):
    return json.loads(wordpiece("inspect", "--json", *args, stdin=stdin).stdout)


def failure(wordpiece, *args, stdin=b""):
    result = wordpiece("inspect", *args, stdin=stdin, status=1)
    assert result.stdout == b""
    return result.stderr.decode()


@pytest.fixture
def shards(wordpiece, tmp_path):
    wordpiece("squad", f"--train_file={SAMPLE}", f"--output_dir={tmp_path}", "--num_shards=2")
    return sorted(tmp_path.glob("train.tf_record*"))


@pytest.mark.parametrize(
    ("compression", "pack"),
    [
        ("none", bytes),
        ("zlib", zlib.compress),
        ("gzip", lambda data: b"".join(map(gzip.compress, (data[:50], b"", data[50:])))),
    ],
)
@pytest.mark.parametrize("count", [0, 3000])
def test_compression_is_found_by_content(wordpiece, compression, pack, count):
    found = report(wordpiece, "-", stdin=pack(RECORD * count))
    assert (found["records"], found["files"][0]["compression"]) == (count, compression)


@pytest.mark.parametrize("length", [0x8B1F, 0x9C78])
def test_a_length_may_look_like_compression(wordpiece, length):
    found = report(wordpiece, "-", stdin=frame(bytes(length)))
    assert (found["records"], found["other_records"]) == (1, 1)


def test_features_and_lengths_are_surveyed(wordpiece):
    other = {"input_ids": [5, 6, 1, 1], "attention_mask": [1, 1, 0, 0], "end_positions": [0.5]}
    data = RECORD * 2 + frame(example(other | {"note": [b"a", b""]}))
    found = report(wordpiece, "-", stdin=data)
    features = {name: tuple(facts.values()) for name, facts in found["features"].items()}
    assert features["input_ids"] == ("int64", 3, 4, 8)
    assert features["end_positions"] == ("mixed", 3, 1, 1)
    assert features["note"] == ("bytes", 1, 2, 2)
    lengths = found["sequence_lengths"]
    assert (lengths["min"], lengths["max"], lengths["mean"]) == (2, 7, 16 / 3)
    assert [bin["records"] for bin in lengths["histogram"]] == [0, 1, 0, 0, 0, 0, 2, 0]
    text = wordpiece("inspect", "-", stdin=data).stdout.decode()
    assert "3 records in all" in text
    assert "input_ids        int64  4 to 8\n" in text


def test_show_marks_the_answer(wordpiece):
    odd = QUESTION | {"input_ids": [-1, 2**40, 101], "end_positions": [9]}
    data = RECORD + frame(example(odd)) + RECORD
    text = wordpiece("inspect", "--show=2", "-", stdin=data).stdout.decode()
    assert [line for line in text.splitlines() if "tokens:" in line] == [
        "  tokens: [CLS] where [SEP] >> in paris << today [SEP]",
        f"  tokens: <-1> <{2**40}> [CLS]",
    ]


def test_show_takes_the_vocabulary_from_the_manifest(wordpiece, tmp_path):
    flags = ["--train_file=-", f"--output_dir={tmp_path}", "--vocab_file=bert-base-cased"]
    wordpiece("classify", *flags, stdin="text,label\nIn Paris,1\n")
    path = tmp_path / "train.tf_record"
    assert b"[CLS] In Paris [SEP]" in wordpiece("inspect", "--show=1", path).stdout
    result = wordpiece("inspect", "--show=1", "--vocab_file=bert-base-uncased", path, status=1)
    assert b"made with another vocabulary" in result.stderr and not result.stdout


def test_text_from_a_file_cannot_drive_the_terminal(wordpiece, tmp_path):
    path = tmp_path / "a\x1b[2J"
    path.write_bytes(frame(example({"\x1b]0;\x07\x9b\udcff\0": [b"\x1b[2J\xc2\x9b\x7f\xff" * 50]})))
    for flag in ("--show=1", "--json"):
        text = wordpiece("inspect", flag, path).stdout.decode()
        assert text.replace("\n", "").isprintable()
    assert len(json.loads(text)["features"]) == 1


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (RECORD[:5], "cut short inside the record's header"),
        (RECORD[:-1], "cut short after"),
        (b"\xff" + RECORD[1:], "the record's length fails its checksum"),
        (RECORD[:20] + b"\xff" + RECORD[21:], "the record's data fails its checksum"),
        (with_crc(struct.pack("<Q", 2**64 - 1)), f"the record claims {2**64 - 1} bytes"),
    ],
    ids=["header", "payload", "length", "data", "huge"],
)
def test_damage_names_file_record_and_byte(wordpiece, tmp_path, damaged, cause):
    path = tmp_path / "damaged"
    path.write_bytes(RECORD * 2 + damaged)
    assert f"{path}, record 3, byte {2 * len(RECORD)}: {cause}" in failure(wordpiece, path)


def test_gzip_without_its_trailer_is_damage(wordpiece):
    assert "cut short" in failure(wordpiece, "-", stdin=gzip.compress(RECORD)[:-8])


def test_another_kind_of_file_is_called_so(wordpiece):
    assert "may not be a TFRecord file" in failure(wordpiece, SAMPLE)


@pytest.mark.skipif("WORDPIECE_SANITIZER" in os.environ, reason="sanitizers need address space")
@pytest.mark.parametrize(
    ("make", "outcome"),
    [
        (lambda: with_crc(struct.pack("<Q", 256 << 20)) + b"abc", b"cut short"),
        (lambda: gzip.compress(bytes(1 << 20)) * 10_000, b"record 1, byte 0"),
        (lambda: gzip.compress(frame(bytes(1 << 18))) * 1200, b"1200 records"),
        (lambda: frame(delimited(1, b"\x0a\x00" * (2**20 + 1))), b"limit of 1048576 features"),
    ],
    ids=["long claim", "bomb of zeros", "bomb of records", "bomb of features"],
)
def test_memory_is_bounded(wordpiece_path, make, outcome):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    command = [wordpiece_path, "inspect", "-"]
    result = subprocess.run(
        command, input=make(), capture_output=True, preexec_fn=cap_memory, check=False
    )
    assert outcome in result.stdout + result.stderr


def test_endless_names_are_cut_off(wordpiece):
    found = report(wordpiece, "-", stdin=frame(example({str(i): [1] for i in range(10_001)})))
    assert (len(found["features"]), found["more_features"]) == (10_000, True)


def test_files_are_verified_against_their_manifest(wordpiece, tmp_path, shards):
    manifest = json.loads((tmp_path / "train.manifest.json").read_text())
    found = report(wordpiece, "--strict", tmp_path / "train.tf_record*")
    assert found["records"] == manifest["records"] > 0
    assert [file["manifest"] for file in found["files"]] == ["verified"] * 2
    assert b"as the manifest says" in wordpiece("inspect", shards[0].name, cwd=tmp_path).stdout


def test_sound_records_may_still_be_the_wrong_ones(wordpiece, shards):
    data = shards[0].read_bytes()
    first = 16 + struct.unpack_from("<Q", data)[0]
    shards[0].write_bytes(data[first:] + data[:first])
    assert "its CRC32C is" in failure(wordpiece, shards[0])
    shards[0].write_bytes(data[:first])
    assert "its number of records is 1" in failure(wordpiece, shards[0])
    assert f"{shards[0]}: its size is {first}" in failure(wordpiece, shards[1])
    shards[0].unlink()
    assert f"{shards[0]} is missing" in failure(wordpiece, shards[1])


def test_a_shard_of_another_run_is_found(wordpiece, tmp_path, shards):
    stray = tmp_path / "train.tf_record-00002-of-00003"
    stray.write_bytes(RECORD)
    assert f"{stray} is not listed" in failure(wordpiece, *shards, stray)


def test_a_missing_manifest_is_pointed_out(wordpiece, tmp_path, shards):
    (tmp_path / "train.manifest.json").unlink()
    assert wordpiece("inspect", *shards).stderr.count(b"interrupted") == 1
    assert report(wordpiece, *shards)["files"][0]["manifest"] == "missing"
    assert "interrupted" in failure(wordpiece, "--strict", *shards)
    (tmp_path / "train.manifest.json").write_text('{"format_version": 1, "fil')
    assert "train.manifest.json, line 1" in failure(wordpiece, *shards)


def test_bad_usage(wordpiece):
    assert b"needs a file" in wordpiece("inspect", status=2).stderr
    assert b"--json" in wordpiece("inspect", "--json", "--show=1", "-", status=2).stderr


def convert_rows(wordpiece, folder, *flags):
    table = "id,text,label\nx,a b,0.5\ny,c,1\nz,a,2\n"
    flags = ("--keep=id", "--max_seq_length=6", f"--output_dir={folder}", *flags)
    wordpiece("classify", "--train_file=-", *flags, stdin=table)
    names = json.loads((folder / "train.manifest.json").read_text())["files"]
    return [folder / file["name"] for file in names]


def shown(wordpiece, *paths):
    lines = wordpiece("inspect", "--show=9", *paths).stdout.decode().splitlines()
    return sorted(line for line in lines if line.startswith("  ") and ":" in line)


@pytest.mark.parametrize(
    "flags",
    [
        ["--format=npy"],
        ["--format=npy", "--num_shards=4"],
        ["--format=jsonl", "--names=bert"],
        ["--format=jsonl", "--names=bert", "--num_shards=4", "--compression=gzip"],
    ],
)
def test_each_format_shows_what_tfrecord_does(wordpiece, tmp_path, flags):
    records = convert_rows(wordpiece, tmp_path / "a")
    others = convert_rows(wordpiece, tmp_path / "b", *flags)
    expected, found = report(wordpiece, *records), report(wordpiece, "--strict", *others)
    assert {file["manifest"] for file in found.pop("files")} == {"verified"}
    del expected["files"]
    assert found == expected
    assert shown(wordpiece, *others) == shown(wordpiece, *records)


@pytest.mark.parametrize(
    ("kind", "damage", "message"),
    [
        ("npy", lambda data: data[:-1], "cut short in row 3 of 3"),
        ("npy", lambda data: data + b"x", "bytes after its last row"),
        ("npy", lambda data: data[:-1] + b"\1", "CRC32C"),
        ("jsonl", lambda data: data[:-9], "line 3"),
        ("jsonl", lambda data: data.replace(b"101", b"102"), "CRC32C"),
    ],
)
def test_damage_is_found_in_the_other_formats(wordpiece, tmp_path, kind, damage, message):
    files = convert_rows(wordpiece, tmp_path, f"--format={kind}")
    files[0].write_bytes(damage(files[0].read_bytes()))
    assert message in failure(wordpiece, *files)


@pytest.mark.parametrize("names", ["bert", "huggingface", "keras", "model_garden"])
def test_unpadded_records_are_measured_under_any_names(wordpiece, tmp_path, names):
    files = convert_rows(wordpiece, tmp_path, f"--names={names}", "--padding=false")
    lengths = report(wordpiece, *files)["sequence_lengths"]
    assert (lengths["min"], lengths["max"]) == (3, 4)
    assert "  tokens: [CLS] a b [SEP]" in shown(wordpiece, *files)


def test_the_feature_lists_of_a_sequence_example_are_shown(wordpiece):
    steps = b"".join(delimited(1, feature(values)) for values in ([1, 2], [3], [4]))
    lists = delimited(2, delimited(1, delimited(1, b"id") + delimited(2, steps)))
    record = frame(example({"id": [b"x"]}) + lists)
    found = report(wordpiece, "-", stdin=record)
    assert found["features"]["id"]["type"] == "bytes"
    assert found["feature_lists"] == {
        "id": {"type": "int64", "records": 1, "min_length": 3, "max_length": 3}
    }
    assert (
        b"  id, in 3 steps: 1 2 3 4\n" in wordpiece("inspect", "--show=1", "-", stdin=record).stdout
    )


def test_masked_places_are_shown_with_their_tokens(wordpiece):
    masked = {"masked_lm_positions": [1, 2, 0], "masked_lm_ids": [1037, 1038, 0]}
    record = frame(example({"input_ids": [101, 103, 1039, 102], **masked}))
    text = wordpiece("inspect", "--show=1", "-", stdin=record).stdout
    assert b"tokens: [CLS] >> [MASK] = a << >> c = b << [SEP]\n" in text


@pytest.mark.parametrize("form", ["tfrecord", "npy", "jsonl"])
def test_a_glob_may_bring_the_manifest_and_the_report(wordpiece, tmp_path, form):
    rows = "text,label\ngood,1\n,0\nbad,0\n"
    wordpiece(
        "classify", "--train_file=-", f"--output_dir={tmp_path}", f"--format={form}", stdin=rows
    )
    manifest = tmp_path / "train.manifest.json"
    assert (tmp_path / "train.report.jsonl").read_text()
    assert (
        report(wordpiece, tmp_path / "train.*")["records"]
        == json.loads(manifest.read_text())["records"]
    )
    assert f"{manifest}, which is a manifest" in failure(wordpiece, manifest)


def test_a_placeholder_is_not_shown_as_a_tag(wordpiece, tmp_path):
    path = tmp_path / "words.conll"
    path.write_text("paris B-LOC\nis O\n")
    flags = [f"--train_file={path}", f"--predict_file={path}", "--labels=B-LOC,O"]
    wordpiece("tag", *flags, f"--output_dir={tmp_path}")
    for split, shown in ("train", b"paris/B-LOC is/O"), ("predict", b"paris/? is/O"):
        assert shown in wordpiece("inspect", "--show=1", tmp_path / f"{split}.tf_record").stdout


def test_text_that_only_starts_as_parquet_is_refused(wordpiece, tmp_path):
    (tmp_path / "rows").write_text("PAR1,PAR2,PAR3\n1,2,3\n")
    assert b"may not be a TFRecord file" in wordpiece("inspect", tmp_path / "rows", status=1).stderr
