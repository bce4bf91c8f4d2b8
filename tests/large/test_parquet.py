"""The command that pip installs converts 2 GB of Parquet in under 400 MB."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 500_000
WORDS = "The unaffable café by the lock, 1,204 barges on. " * 82


def test_a_file_of_2_gb_in_one_row_group(tmp_path):
    texts = pa.array((f"{row} {WORDS}" for row in range(ROWS)), pa.large_string())
    table = pa.table({"text": texts, "label": np.arange(ROWS) % 2})
    pq.write_table(table, tmp_path / "rows", compression="none", row_group_size=ROWS)
    assert (tmp_path / "rows").stat().st_size > 2e9
    del texts, table
    timer = ["time", "--format=%M", "--output=usage"]
    flags = ["--train_file=rows", "--format=parquet", "--output_dir=out", "--threads=2"]
    flags += ["--max_seq_length=128"]
    command = [Path(sysconfig.get_path("scripts"), "wordpiece"), "classify", *flags]
    subprocess.run([*timer, *command], cwd=tmp_path, check=True)
    peak = int((tmp_path / "usage").read_text()) * 1024
    manifest = json.loads((tmp_path / "out/train.manifest.json").read_text())
    shutil.rmtree(tmp_path)
    print(f"\n2 GB of Parquet: {peak / 1e6:.0f} MB")
    assert manifest["files"][0]["records"] == ROWS
    assert peak < 400e6
