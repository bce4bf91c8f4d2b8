"""What all converters share, tried through `squad`: formats, shuffling, manifest, publishing."""

import gzip
import json
import os
import random
import resource
import signal
import subprocess
import zlib

import numpy as np
import pytest
from framing import crc32c

WORDS = ["the", "of", "river", "Zürich", "unaffable", "1,204", "北京", "(lock)", "barge."]


def make_rows(count, seed=1, most_words=200):
    rng = random.Random(seed)
    rows = []
    while len(rows) < count:
        context = " ".join(rng.choices(WORDS, k=rng.randint(1, most_words)))
        for _ in range(rng.randint(1, 5)):
            start = rng.randrange(len(context))
            answers = {"text": [context[start : start + 9].strip()], "answer_start": [start]}
            rows.append(
                {
                    "id": len(rows),
                    "question": f"{len(rows)}?",
                    "context": context,
                    "answers": answers,
                }
            )
    return rows[:count]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Many batches of input, and many slices of output."""
    return write_rows(tmp_path_factory.mktemp("data") / "rows.jsonl", make_rows(1500))


@pytest.fixture
def small(tmp_path):
    return write_rows(tmp_path / "small.jsonl", make_rows(11, most_words=9))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def squad(wordpiece, out):
    """Gives the content of the output folder."""

    def run(*flags, **options):
        wordpiece("squad", "--output_dir", out, *flags, **options)
        return contents(out)

    return run


def lines(content):
    return [json.loads(line) for line in content.splitlines()]


@pytest.mark.parametrize("seed", [12345, 0, 2**40 + 3])
def test_the_order_is_that_of_pythons_shuffle(squad, tmp_path, seed):
    rows = make_rows(700, most_words=60)
    rows[5]["answers"]["answer_start"] = [10**6]  # Skipped before the shuffle.
    rows[9] |= {"context": "", "answers": []}  # Shuffled, though it makes no record.
    flags = ["--format=jsonl", "--max_seq_length=80", "--max_query_length=8", "--align=reference"]
    made = squad(*flags, "--train_file", write_rows(tmp_path / "a.jsonl", rows), "--seed", seed)
    skipped = {
        line["id"] for line in lines(made["train.report.jsonl"]) if line["action"] == "skipped"
    }
    assert {"5", "9"} <= skipped
    kept = [row for row in rows if str(row["id"]) not in skipped - {"9"}]
    random.Random(seed).shuffle(kept)
    by_hand = squad(*flags, "--train_file", write_rows(tmp_path / "b.jsonl", kept), "--noshuffle")
    assert made["train.jsonl"] == by_hand["train.jsonl"]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--compression=gzip", "--num_shards=3"],
        ["--format=npy", "--doc_stride=3", "--max_seq_length=300"],
    ],
    ids=["plain", "gzip", "npy"],
)
def test_threads_cpu_and_memory_change_no_byte(squad, data, flags):
    flags = [*flags, "--train_file", data, "--predict_file", data]
    expected = squad(*flags, "--threads=1")
    assert squad(*flags, "--threads=7", "--shuffle_memory=0") == expected
    portable = squad(*flags, "--threads=2", env={"WORDPIECE_PORTABLE": 1})
    if "--compression=gzip" in flags:  # Then zlib compresses, in place of ISA-L.
        assert portable == squad(*flags, "--threads=1", env={"WORDPIECE_PORTABLE": 1})
        portable, expected = (
            {name: gzip.decompress(made[name]) for name in made if "tf_record" in name}
            for made in (portable, expected)
        )
    assert portable == expected


def test_a_shuffle_spills_only_beyond_its_memory(squad, wordpiece, tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", make_rows(7000))
    flags = ["--train_file", path, "--max_seq_length=256"]
    no_room = {"TMPDIR": tmp_path / "missing"}
    assert squad(*flags, env=no_room) == squad(*flags, "--shuffle_memory=1")
    failed = wordpiece(
        "squad", *flags, "--shuffle_memory=1", "--output_dir", tmp_path, env=no_room, status=1
    )
    assert b"missing" in failed.stderr


@pytest.mark.skipif("WORDPIECE_SANITIZER" in os.environ, reason="sanitizers need more memory")
@pytest.mark.parametrize("shuffle", ["--shuffle", "--noshuffle"])
def test_the_records_of_one_paragraph_need_not_fit_in_memory(
    wordpiece_path, tmp_path, out, shuffle
):
    questions = [{"id": i, "question": "Why?", "answers": []} for i in range(100)]
    path = write_rows(
        tmp_path / "long.json", [{"context": "barge lock " * 50_000, "qas": questions}]
    )
    limit = 96 << 20
    subprocess.run(
        [
            wordpiece_path,
            "squad",
            "--train_file",
            path,
            "--output_dir",
            out,
            "--threads=2",
            shuffle,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        check=True,
    )
    assert (out / "train.tf_record").stat().st_size > limit
    (out / "train.tf_record").unlink()


@pytest.mark.parametrize(("compression", "window_bits"), [("gzip", 31), ("zlib", 15)])
def test_a_compressed_file_is_one_member(squad, data, compression, window_bits):
    plain = squad("--predict_file", data)["eval.tf_record"]
    packed = squad("--predict_file", data, "--compression", compression)["eval.tf_record"]
    inflater = zlib.decompressobj(window_bits)
    assert inflater.decompress(packed) == plain
    assert inflater.eof and not inflater.unused_data
    assert len(packed) < len(plain) / 5


@pytest.mark.parametrize("shards", [1, 4, 13])
def test_shards_get_records_in_turn(squad, small, shards):
    flags = ["--predict_file", small, "--format=jsonl"]
    whole = lines(squad(*flags)["eval.jsonl"])
    made = squad(*flags, "--num_shards", shards, "--compression=gzip")
    assert len(made) == shards + 2
    for shard in range(shards):
        content = gzip.decompress(made[f"eval.records-{shard:05}-of-{shards:05}.jsonl.gz"])
        assert lines(content) == whole[shard::shards]


def test_npy_has_the_values_of_jsonl(squad, data, out):
    flags = ["--train_file", data, "--names=huggingface"]
    records = lines(squad(*flags, "--format=jsonl")["train.jsonl"])
    assert list(records[0])[1:4] == ["input_ids", "attention_mask", "token_type_ids"]
    squad(*flags, "--format=npy")
    for name in records[0]:
        array = np.load(out / f"train.{name}.npy", mmap_mode="r")
        assert array.dtype == np.int32
        assert array.tolist() == [record[name] for record in records]


@pytest.mark.parametrize(("batch", "added"), [(8, 5), (11, 0), (1, 0), (30, 19)])
def test_only_the_evaluation_split_is_padded(squad, small, batch, added):
    made = squad(
        "--train_file",
        small,
        "--predict_file",
        small,
        "--format=jsonl",
        "--names=bert",
        "--pad_to_batch",
        batch,
    )
    zeros = dict.fromkeys(["input_ids", "input_mask", "segment_ids"], [0] * 384)
    assert lines(made["eval.jsonl"])[11:] == [{"unique_ids": -1, **zeros}] * added
    manifest = json.loads(made["eval.manifest.json"])
    assert (manifest["records"], manifest["padding_records"]) == (11 + added, added)
    assert json.loads(made["train.manifest.json"])["padding_records"] == 0


@pytest.mark.parametrize("flag", ["--format=tfrecord", "--format=npy", "--compression=zlib"])
def test_the_manifest_describes_the_files(squad, small, flag):
    made = squad("--predict_file", small, "--num_shards=2", "--max_seq_length=70", flag)
    manifest = json.loads(made.pop("eval.manifest.json"))
    assert made.pop("eval.report.jsonl") == b""
    assert {file.pop("name"): file for file in manifest["files"]} == {
        name: {
            "records": 6 if "00000-of" in name else 5,
            "size": len(content),
            "crc32c": crc32c(content),
        }
        for name, content in made.items()
    }
    assert manifest["format_version"] == 1
    assert manifest["settings"]["do_lower_case"] is True
    assert manifest["features"]["input_ids"]["shape"] == [70]
    assert manifest["meta_data"] == {
        "task_type": "bert_squad",
        "max_seq_length": 70,
        "max_query_length": 64,
        "doc_stride": 128,
        "version_2_with_negative": False,
        "eval_data_size": manifest["records"],
    }


def test_several_files_are_one_input(squad, tmp_path):
    rows = make_rows(30)
    whole = squad("--train_file", write_rows(tmp_path / "whole.jsonl", rows))["train.tf_record"]
    for part in range(3):
        write_rows(tmp_path / f"part{part}.jsonl", rows[part * 10 : part * 10 + 10])
    flags = ["--train_file", tmp_path / "part[01].jsonl", "--train_file=-"]
    assert squad(*flags, stdin=(tmp_path / "part2.jsonl").read_bytes())["train.tf_record"] == whole


def test_shards_of_an_earlier_run_are_removed(squad, small, out):
    def record_files(*flags):
        made = squad("--train_file", small, *flags)
        return sorted(set(made) - {"train.manifest.json", "train.report.jsonl"})

    record_files("--num_shards=3")
    (out / "train.manifest.json").unlink()  # As a killed run leaves it.
    assert record_files() == ["train.tf_record"]
    for name in ("train.tf_record.txt", "train.jsonl"):
        (out / name).write_text("the user's")
    assert record_files("--num_shards=1") == [
        "train.jsonl",
        "train.tf_record-00000-of-00001",
        "train.tf_record.txt",
    ]
    assert "train.jsonl" in record_files("--num_shards=1", "--format=jsonl")


@pytest.mark.parametrize(
    ("flag", "shard"),
    [
        ("--format=npy", "train.input_ids-00000-of-00001.npy"),
        ("--format=jsonl", "train.records-00000-of-00001.jsonl"),
    ],
)
def test_a_shard_keeps_its_extension_and_replaces_only_our_own(squad, small, out, flag, shard):
    earlier = squad("--train_file", small, flag, "--num_shards=3")
    (out / "train.manifest.json").unlink()
    users = {"train-00000-of-00002.jsonl", shard + ".bak"}
    for name in users:
        (out / name).write_text("the user's")
    made = squad("--train_file", small, flag, "--num_shards=1").keys()
    assert made >= users | {shard}
    assert made & earlier.keys() == {"train.manifest.json", "train.report.jsonl"}


@pytest.mark.parametrize("name", ["train.jsonl", "train.report.jsonl", "train.manifest.json"])
def test_an_input_is_never_overwritten(wordpiece, small, out, name):
    out.mkdir()
    os.link(small, out / name)
    before = contents(out)
    failed = wordpiece(
        "squad", "--train_file", small, "--output_dir", out, "--format=jsonl", status=2
    )
    assert b"is an input" in failed.stderr
    assert contents(out) == before


@pytest.mark.parametrize("second", ["broken.json", "absent.json"])
def test_a_failure_in_one_split_publishes_none(squad, small, data, tmp_path, second):
    before = squad("--train_file", small, "--predict_file", small)
    (tmp_path / "broken.json").write_bytes(data.read_bytes()[:-9])
    assert squad("--train_file", data, "--predict_file", tmp_path / second, status=1) == before


@pytest.mark.parametrize("shuffle", ["--shuffle", "--noshuffle"])
def test_a_failed_write_leaves_earlier_output(squad, wordpiece_path, small, data, out, shuffle):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    before = squad("--train_file", small)
    command = [wordpiece_path, "squad", "--train_file", data, "--output_dir", out, shuffle]
    failed = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, check=False)
    [message] = failed.stderr.decode().splitlines()
    assert failed.returncode == 1
    assert "train.tf_record" in message and "too large" in message
    assert contents(out) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_leaves_earlier_output(
    squad, wordpiece_path, interruptible, small, data, out, number
):
    before = squad("--predict_file", small)
    command = [wordpiece_path, "squad", "--predict_file=-", "--output_dir", out, *interruptible]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdin.write(data.read_bytes())  # A pipe holds little, so most has been read.
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(timeout=60) != 0
    assert {name: content for name, content in contents(out).items() if name[0] != "."} == before


def test_two_runs_into_one_folder_leave_one_result(squad, wordpiece_path, data, out):
    variants = [["--train_file", data, f"--num_shards={shards}"] for shards in (20, 30)]
    results = [squad(*flags) for flags in variants]
    command = [wordpiece_path, "squad", "--quiet", "--output_dir", out]
    processes = [subprocess.Popen([*command, *flags]) for flags in variants]
    assert [process.wait() for process in processes] == [0, 0]
    assert contents(out) in results


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("huggingface", ["input_ids", "attention_mask", "token_type_ids"]),
        ("keras", ["token_ids", "padding_mask", "segment_ids"]),
        ("model_garden", ["input_word_ids", "input_mask", "input_type_ids"]),
    ],
)
def test_names_change_nothing_else(wordpiece, squad, small, out, names, expected):
    def run(*flags):
        squad("--predict_file", small, *flags)
        shown = wordpiece("inspect", "--show=3", out / "eval.tf_record").stdout.splitlines()
        made = squad("--predict_file", small, "--format=jsonl", "--names=bert", *flags)
        return made, [line for line in shown if line.startswith(b"  tokens:")]

    (usual, usual_tokens), (renamed, tokens) = run(), run("--names", names)
    assert tokens == usual_tokens != []
    assert json.loads(renamed["eval.manifest.json"])["settings"]["names"] == names
    for old, new in zip(lines(usual["eval.jsonl"]), lines(renamed["eval.jsonl"]), strict=True):
        assert new == dict(zip(["unique_ids", *expected], old.values(), strict=True))


def test_unpadded_records_end_with_their_last_token(squad, small):
    flags = ["--predict_file", small, "--format=jsonl", "--names=bert", "--pad_to_batch=4"]
    padded = lines(squad(*flags)["eval.jsonl"])
    made = squad(*flags, "--padding=false")
    for record in padded:
        length = max(sum(record["input_mask"]), 1)
        for name in ("input_ids", "input_mask", "segment_ids"):
            del record[name][length:]
    assert lines(made["eval.jsonl"]) == padded
    manifest = json.loads(made["eval.manifest.json"])
    assert manifest["settings"]["padding"] is False
    assert manifest["features"]["input_ids"]["shape"] == [None]


def test_arrays_need_padding(wordpiece, small, out):
    flags = ["--predict_file", small, "--output_dir", out, "--format=npy", "--padding=false"]
    result = wordpiece("squad", *flags, status=2)
    assert b"--padding=false does not go with --format=npy" in result.stderr
