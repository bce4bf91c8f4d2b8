"""Local folders and globs as input."""

import json

import pytest
from globs import MATCHES, TREE


@pytest.mark.parametrize(("pattern", "names"), MATCHES)
def test_a_folder_or_a_glob_stands_for_its_files(wordpiece, tmp_path, pattern, names):
    for name in TREE.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    files = json.loads(wordpiece("inspect", "--json", f"{tmp_path}/{pattern}").stdout)["files"]
    assert [file["path"] for file in files] == [f"{tmp_path}/{name}" for name in names.split()]


def test_an_empty_folder_and_a_doubtful_glob_are_refused(wordpiece, tmp_path):
    (tmp_path / "d").mkdir()
    assert b"has no file to read" in wordpiece("inspect", f"{tmp_path}/d/", status=1).stderr
    assert b"must follow a slash" in wordpiece("inspect", f"{tmp_path}/d**.csv", status=2).stderr
