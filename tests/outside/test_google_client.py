"""The clean path against gcp-storage-emulator, with Google's own client on the other side."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("flag", ["--num_shards=2", "--format=npy", "--compression=gzip"])
def test_googles_client_reads_back_the_bytes_of_a_local_run(wordpiece, bucket, tmp_path, flag):
    inputs = {
        "vocab.txt": (ROOT / "vocab/bert-base-uncased.txt").read_bytes(),
        "bert_config.json": b'{"max_position_embeddings": 512}',
        "squad.json": (ROOT / "examples/squad-sample.json").read_bytes(),
    }
    for name, data in inputs.items():
        (tmp_path / name).write_bytes(data)
        bucket.blob(name).upload_from_string(data)
    for root in (tmp_path, "gs://bert"):
        wordpiece(
            "squad",
            f"--vocab_file={root}/vocab.txt",
            f"--bert_config_file={root}/bert_config.json",
            f"--init_checkpoint={root}/bert_model.ckpt",
            *("--do_train=True", f"--train_file={root}/squad.json"),
            *("--do_predict=True", f"--predict_file={root}/sq*.json"),
            *("--train_batch_size=24", "--learning_rate=3e-5", "--num_train_epochs=2.0"),
            *("--max_seq_length=384", "--doc_stride=128", "--version_2_with_negative=True"),
            *("--use_tpu=True", "--tpu_name=tpu", f"--output_dir={root}/{tmp_path.name}/"),
            "--pad_to_batch=16384",  # So that an upload takes several chunks.
            flag,
            env={"PATH": tmp_path},  # There is no gcloud in it.
        )
    stored = {
        blob.name: blob.download_as_bytes(checksum="crc32c")
        for blob in bucket.list_blobs(prefix=f"{tmp_path.name}/")
    }
    local = {
        f"{tmp_path.name}/{path.name}": path.read_bytes().replace(bytes(tmp_path), b"gs://bert")
        for path in (tmp_path / tmp_path.name).iterdir()
    }
    assert stored.keys() == local.keys()
    assert [name for name in local if stored[name] != local[name]] == []
    if flag != "--format=npy":
        pattern = f"gs://bert/{tmp_path.name}/*.tf_record*"
        wordpiece("inspect", "--strict", pattern, env={"PATH": tmp_path})
