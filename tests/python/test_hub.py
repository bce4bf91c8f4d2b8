"""Models by name, from a cache and a stand-in for huggingface_hub that these tests set up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from wordpiece import Tokenizer

SPECIALS = "[UNK]\n[CLS]\n[SEP]\n"
WHOLE = {"tokenizer_config.json": "{}", "config.json": "{}"}
MPNET = {
    "vocab.txt": f"{SPECIALS}<s>\n</s>\nrain\n",
    "tokenizer_config.json": '{"tokenizer_class": "MPNetTokenizer"}',
    "config.json": '{"architectures": ["MPNetModel"]}',
}
# It serves one model.
HUB = f"""
import os, pathlib, types

def model_info(name, **options):
    if name != "a/b":
        raise RuntimeError("404 for " + name)
    return types.SimpleNamespace(siblings=[types.SimpleNamespace(rfilename=f) for f in {MPNET!r}])

def snapshot_download(name, allow_patterns, **options):
    folder = pathlib.Path(os.environ["HF_HUB_CACHE"], "models--a--b/snapshots/1")
    folder.mkdir(parents=True, exist_ok=True)
    for file in allow_patterns:
        (folder / file).write_text({MPNET!r}[file])
    return str(folder)
"""


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content)


def cached(cache, **options):
    return Tokenizer.from_pretrained("a/b", cache_dir=cache, local_files_only=True, **options)


@pytest.fixture
def with_hub(tmp_path):
    """Runs a program that finds the stand-in, and a cache of its own."""
    write(tmp_path / "site", {"huggingface_hub.py": HUB})
    env = os.environ | {"PYTHONPATH": f"{tmp_path}/site", "HF_HUB_CACHE": str(tmp_path)}
    return lambda *command: subprocess.run(
        command, env=env, input="rain\n", text=True, capture_output=True
    )


def test_a_revision_is_that_one_or_none(tmp_path):
    model = tmp_path / "models--a--b"
    write(model / "snapshots/abc", WHOLE | {"vocab.txt": f"{SPECIALS}rain\n"})
    write(model / "refs", {"v1": "abc"})
    for revision in (None, "v1", "abc"):
        assert cached(tmp_path, revision=revision).tokenize("rain") == ["rain"]
    for revision in ("main", "v2"):
        with pytest.raises(FileNotFoundError):
            cached(tmp_path, revision=revision)


def test_a_subfolder(tmp_path):
    snapshot = tmp_path / "models--a--b/snapshots/abc"
    write(snapshot, WHOLE | {"vocab.txt": SPECIALS})
    write(snapshot / "text", {"vocab.txt": f"{SPECIALS}rain\n", "tokenizer_config.json": "{}"})
    assert Tokenizer.from_pretrained(snapshot, subfolder="text").tokenize("rain") == ["rain"]
    with pytest.raises(FileNotFoundError, match=r"without config\.json"):
        cached(tmp_path, subfolder="text")
    write(tmp_path / "models--a--b/.no_exist/abc/text", {"config.json": ""})
    assert cached(tmp_path, subfolder="text").tokenize("rain") == ["rain"]
    assert cached(tmp_path).tokenize("rain") == ["[UNK]"]


def test_a_half_cached_model_is_completed(with_hub, tmp_path):
    write(tmp_path / "models--a--b/snapshots/1", {"vocab.txt": MPNET["vocab.txt"]})
    program = "from wordpiece import Tokenizer; print(Tokenizer{}('a/b').encode('rain'))"
    assert "only part" in with_hub(sys.executable, "-c", program.format("")).stderr
    for loader in (".from_pretrained", ""):
        assert with_hub(sys.executable, "-c", program.format(loader)).stdout == "[3, 5, 4]\n"


def test_the_command_downloads_a_model(with_hub):
    command = Path(sys.executable).with_name("wordpiece")
    assert with_hub(command, "encode", "--model=a/b").stdout == "3 5 4\n"
    assert "404 for a/c" in with_hub(command, "encode", "--model=a/c").stderr
    assert "not asked" in with_hub(command, "encode", "--model=a/vocab.txt").stderr


def test_id2label(tmp_path):
    names = {number: f"class {number}" for number in range(12)}
    config = json.dumps({"id2label": {str(k): name for k, name in names.items()}}, sort_keys=True)
    write(tmp_path, {"vocab.txt": SPECIALS, "config.json": config})
    assert list(Tokenizer(tmp_path).id2label.items()) == list(names.items())
    assert Tokenizer().id2label == {}
