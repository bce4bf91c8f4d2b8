"""wordpiece.beam with gs:// paths, through Google's client, to an emulator on loopback."""

import json
import sys

import google.auth
import pytest
from apache_beam.internal.gcp import auth
from wordpiece.beam import WriteRecords
from wordpiece.beam.__main__ import main


@pytest.fixture
def bucket(bucket, monkeypatch):
    """The stand-ins hold only in this process, so no test here may start workers."""
    monkeypatch.setattr(auth, "get_service_credentials", lambda _: None)  # Anonymous.
    monkeypatch.setattr(google.auth, "default", lambda *_, **__: pytest.fail("a credential lookup"))
    return bucket


def test_a_pipeline_from_a_bucket_to_a_bucket(wordpiece, bucket, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))  # No gcloud.
    for name in ("in/a.txt", "in/b.txt"):
        bucket.blob(name).upload_from_string("a fine film\n" * 50)
    flags = ["--input=gs://bert/in/*.txt", "--output=gs://bert/out/train.tf_record"]
    for more in (["--num_shards=3"], ["--num_shards=2"], ["--num_shards=2", "--compression=gzip"]):
        monkeypatch.setattr(sys, "argv", ["beam", "texts", *flags, *more, "--runner=FnApiRunner"])
        main()
    shards = [f"out/train.tf_record-0000{number}-of-00002" for number in range(2)]
    stored = {blob.name for blob in bucket.list_blobs(prefix="out/")}
    assert stored == {*shards, "out/train.manifest.json"}
    paths = [f"gs://bert/{name}" for name in shards]
    found = wordpiece("inspect", "--strict", "--json", *paths, env={"PATH": tmp_path})  # No gcloud.
    assert json.loads(found.stdout)["records"] == 100


@pytest.mark.parametrize("name", ["a*", "a?"])
def test_a_prefix_in_a_bucket_is_never_a_glob(bucket, name):
    folder = f"globs-{ord(name[1])}"
    other = f"{folder}/ab-00000-of-00002"
    for earlier in (other, f"{folder}/{name}-00000-of-00002"):
        bucket.blob(earlier).upload_from_string("earlier")
    sink = WriteRecords(f"gs://bert/{folder}/{name}", overwrite=True)._sink
    writer = sink.open_writer()
    writer.write((1, b"new"))
    sink.finish([writer.close()], [])
    stored = {blob.name for blob in bucket.list_blobs(prefix=folder)}
    receipt = f".wordpiece-{name.replace('.', '-')}.json"
    assert stored == {other, f"{folder}/{name}-00000-of-00001", f"{folder}/{receipt}"}
