"""Output of format version 1, as the first release wrote it. Never write format-1/ anew.

Every later release must read these files, and write the same records when given the same flags.
"""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

KEPT = Path(__file__).with_name("format-1")
LENGTH = 20
WINDOWS = f"--max_seq_length={LENGTH} --max_query_length=4 --doc_stride=6"
SQUAD = f"squad --predict_file=questions.jsonl {WINDOWS}"

# The folder that each command line wrote.
LINES = {
    "plain": f"{SQUAD} --train_file=questions.jsonl --align=reference",
    "sharded": f"{SQUAD} --num_shards=2 --pad_to_batch=5",
    "gzip": f"{SQUAD} --compression=gzip",
    "npy": f"{SQUAD} --format=npy",
    "jsonl": f"{SQUAD} --format=jsonl --names=huggingface",
    "npy-sharded": f"{SQUAD} --format=npy --num_shards=1",
    "jsonl-sharded": f"{SQUAD} --format=jsonl --names=bert --num_shards=2",
    "classify": "classify --train_file=reviews.csv --max_seq_length=8",
}


def manifest_of(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize("folder", ["plain", "sharded", "gzip", "classify"])
def test_inspect_verifies_the_records(wordpiece, folder):
    [*_, manifest] = sorted((KEPT / folder).glob("*.manifest.json"))
    pattern = str(manifest).replace("manifest.json", "tf_record*")
    survey = json.loads(wordpiece("inspect", "--strict", "--json", pattern).stdout)
    assert survey["records"] == manifest_of(manifest)["records"]
    assert {file["manifest"] for file in survey["files"]} == {"verified"}


@pytest.mark.parametrize("folder", ["plain", "sharded", "gzip", "npy", "jsonl"])
def test_answers_takes_its_settings_from_the_manifest(wordpiece, tmp_path, folder):
    manifest = KEPT / folder / "eval.manifest.json"
    logits = np.zeros((manifest_of(manifest)["records"], 2, LENGTH), np.float32)
    logits[0, 0, 7] = logits[0, 1, 8] = 9
    shards = manifest_of(manifest)["settings"].get("num_shards", 1)
    for shard in range(shards):
        np.save(tmp_path / f"logits-{shard}.npy", logits[shard::shards])
    flags = ["--predict_file", KEPT / "questions.jsonl", "--logits=logits-*.npy"]
    wordpiece("answers", *flags, "--manifest", manifest, cwd=tmp_path)
    assert json.loads((tmp_path / "predictions.json").read_text())["a"] == "the harbour"


def assert_includes(new, old):
    """A manifest may gain members."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_includes(new[key], value)
    else:
        assert new == old


@pytest.mark.parametrize("folder", LINES)
def test_the_same_flags_write_the_same_records(wordpiece, tmp_path, folder):
    wordpiece(*LINES[folder].split(), "--output_dir", tmp_path, cwd=KEPT)
    unpack = gzip.decompress if folder == "gzip" else bytes  # Each zlib compresses in its own way.
    manifests = list((KEPT / folder).glob("*.manifest.json"))
    assert manifests
    for path in manifests:
        old, new = manifest_of(path), manifest_of(tmp_path / path.name)
        for file, new_file in zip(old.pop("files"), new["files"], strict=True):
            written = (tmp_path / new_file["name"]).read_bytes()
            assert unpack(written) == unpack((KEPT / folder / file["name"]).read_bytes())
            assert_includes(new_file, {key: file[key] for key in ("name", "records")})
        del old["wordpiece_version"], old["unicode_version"]
        assert_includes(new, old)


@pytest.mark.parametrize("folder", LINES)
def test_a_run_replaces_the_output(wordpiece, tmp_path, folder):
    out = shutil.copytree(KEPT / folder, tmp_path / "out")
    wordpiece(*LINES[folder].split(), "--num_shards=3", "--output_dir", out, cwd=KEPT)
    records = [path.name for path in out.iterdir() if not path.match("*.manifest.json")]
    assert all("-of-00003" in name or name.endswith("report.jsonl") for name in records)
    wordpiece("inspect", "--strict", out / "*")


def test_a_new_split_joins_an_old_one(wordpiece, tmp_path):
    out = shutil.copytree(KEPT / "classify", tmp_path / "out")
    wordpiece("classify", "--eval_file=reviews.csv", "--output_dir", out, cwd=KEPT)
    assert (out / "eval.tf_record").read_bytes() == (out / "train.tf_record").read_bytes()
