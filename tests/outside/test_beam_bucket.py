"""wordpiece.beam with gs:// paths, through Google's client, to an emulator on loopback."""

import base64
import gzip
import json
import random
import sys
from types import SimpleNamespace

import google.auth
import pytest
from apache_beam.internal.gcp import auth
from gcp_storage_emulator.server import Response
from wordpiece.beam import WriteRecords, _files
from wordpiece.beam.__main__ import main

MIB = 1 << 20
ROWS = _files.Rows(None, None, ["label"])


@pytest.fixture
def bucket(bucket, monkeypatch):
    """The stand-ins hold only in this process, so no test here may start workers."""
    monkeypatch.setattr(auth, "get_service_credentials", lambda _: None)  # Anonymous.
    monkeypatch.setattr(google.auth, "default", lambda *_, **__: pytest.fail("a credential lookup"))
    return bucket


@pytest.fixture
def sent(monkeypatch):
    """The size of each download, as the server counts it."""
    sizes, write_file = [], Response.write_file

    def counted(response, content, content_type=None):
        sizes.append(len(content))
        write_file(response, content, content_type)

    monkeypatch.setattr(Response, "write_file", counted)
    return sizes


@pytest.mark.parametrize(
    ("reader", "name", "header", "line", "mebibytes", "encoding", "most"),
    [
        (_files.Texts(), "t.txt", "", "{}\n", 2, None, 1.2),
        (_files.Texts(), "t.txt", "", "{}\n", 17, None, 1.2),
        (_files.Texts(), "t.txt", "", "{}\n", 49, None, 1.2),
        (_files.Texts(), "t.txt", "", "{}\n", 17, "latin-1", 1.2),
        (_files.Texts(), "t.txt.gz", "", "{}\n", 17, "latin-1", 1.2),
        (ROWS, "t.jsonl", "", '{{"text": "{}", "label": 1}}\n', 33, None, 1.2),
        (ROWS, "t.jsonl.gz", "", '{{"text": "{}", "label": 1}}\n', 17, None, 1.2),
        (_files.Paragraphs(), "t.jsonl", "", '{{"context": "{}", "qas": []}}\n', 17, None, 1.2),
        (ROWS, "t.csv", "text,label\n", '"{}",1\n', 17, None, 2),
        (ROWS, "t.tsv", "text\tlabel\n", "{}\t1\n", 33, None, 2),
        (ROWS, "t.tsv.gz", "text\tlabel\n", "{}\t1\n", 17, "latin-1", 2),
    ],
)
def test_how_often_a_file_is_downloaded(
    bucket, sent, reader, name, header, line, mebibytes, encoding, most
):
    text = base64.b64encode(random.Random(1).randbytes(3000)).decode()
    count = mebibytes * MIB // len(text)
    content = (header + line.format(text) * count).encode()
    content = gzip.compress(content, 0) if name.endswith(".gz") else content
    bucket.blob(name).upload_from_string(content)
    match = SimpleNamespace(path=f"gs://bert/{name}", size_in_bytes=len(content))
    assert sum(1 for part in reader.parts(match, encoding) for _ in reader.elements(part)) == count
    assert len(content) <= sum(sent) <= most * len(content)


def test_a_pipeline_from_a_bucket_to_a_bucket(wordpiece, bucket, sent, monkeypatch, tmp_path):
    for name in ("in/a.txt", "in/b.txt"):
        bucket.blob(name).upload_from_string("a fine film\n" * 50)
    flags = ["--input=gs://bert/in/*.txt", "--output=gs://bert/out/train.tf_record"]
    for more in (["--num_shards=3"], ["--num_shards=2"], ["--num_shards=2", "--compression=gzip"]):
        monkeypatch.setattr(sys, "argv", ["beam", "texts", *flags, *more, "--runner=FnApiRunner"])
        sent.clear()
        main()
        assert sum(sent) == 2 * 50 * len("a fine film\n")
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
    sink = WriteRecords(f"gs://bert/{folder}/{name}")._sink
    temporary = sink.initialize_write()
    writer = sink.open_writer(temporary, "0")
    writer.write((1, b"new"))
    sink.finalize_write(temporary, [writer.close()], None)
    stored = {blob.name for blob in bucket.list_blobs(prefix=folder)}
    assert stored == {other, f"{folder}/{name}-00000-of-00001"}
