"""Downloads a model's small files from the Hugging Face hub. The C library reads its cache."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from wordpiece import _core

TOKENIZER_FILES = (
    "vocab.txt",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
)
_MODEL_FILES = (*TOKENIZER_FILES, "config.json", "sentence_bert_config.json")
_BUILT_IN = ("bert-base-uncased", "bert-base-cased", "bert-base-multilingual-cased")


def locate(
    name: str,
    *,
    cache_dir: str | os.PathLike[str] | None = None,
    revision: str | None = None,
    subfolder: str | None = None,
    token: str | bool | None = None,
    force_download: bool = False,
    local_files_only: bool = False,
) -> str:
    """A built-in name or a path that holds this model, which is downloaded if need be."""
    subfolder = subfolder or None
    if name in _BUILT_IN and not (force_download or subfolder) and revision in (None, "main"):
        return name
    if _is_path(name):
        return os.path.join(name, subfolder) if subfolder else name
    cache = None if cache_dir is None else os.path.expanduser(cache_dir)
    if local_files_only or not force_download:
        try:
            return _core.cached_folder(name, cache, revision, subfolder)
        except FileNotFoundError as error:
            if local_files_only:
                raise
            if find_spec("huggingface_hub") is None:
                error.add_note("To download it, pip install huggingface_hub")
                raise
    _download(name, subfolder, revision, token, cache_dir=cache, force_download=force_download)
    return _core.cached_folder(name, cache, revision, subfolder)


def tokenizer_json(name: str, revision: str, token: str | None) -> bytes:
    """That one file of a model, which is all that `tokenizers` reads or caches."""
    name = f"google-bert/{name}" if name in _BUILT_IN else name
    try:
        source = locate(name, revision=revision, local_files_only=True)
    except FileNotFoundError:
        if find_spec("huggingface_hub") is None:
            raise
        hub = import_module("huggingface_hub")
        with _asking_for(name):
            source = hub.hf_hub_download(name, "tokenizer.json", revision=revision, token=token)
    _, _, contents = _core.find_files(os.fsencode(source))
    if "tokenizer.json" not in contents:
        raise FileNotFoundError(f"{name} has no tokenizer.json: load it with wordpiece.Tokenizer")
    return contents["tokenizer.json"]


def try_download(name: str) -> str | None:
    """For the command. Gives the reason if there is no download."""
    if _is_path(name):
        return "It looks like a path, so the Hugging Face hub was not asked"
    if find_spec("huggingface_hub") is None:
        return "To download a model by name, pip install huggingface_hub"
    try:
        _download(name)
    except OSError as error:
        cause = error.__cause__ or error
        return f"The download failed: {' '.join(str(cause).split())}"
    return None


def _is_path(name: str) -> bool:
    """A mistyped file name is not sent to the hub."""
    return os.path.exists(name) or "://" in name or name.endswith((".txt", ".json"))


def _download(
    name: str,
    subfolder: str | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    **options: Any,
) -> None:
    hub = import_module("huggingface_hub")
    wanted = {PurePosixPath(subfolder or "", file).as_posix() for file in _MODEL_FILES}
    with _asking_for(name):
        # Offline this fails, where snapshot_download would give whatever part the cache has.
        listed = hub.model_info(name, revision=revision, token=token).siblings
        present = wanted & {file.rfilename for file in listed}
        if not present:
            raise FileNotFoundError("it has no tokenizer files")
        snapshot = Path(
            hub.snapshot_download(
                name, allow_patterns=sorted(present), revision=revision, token=token, **options
            )
        )
    # That call leaves no marks, which tell a file that does not exist from one not yet fetched.
    for file in wanted - present:
        mark = snapshot.parents[1] / ".no_exist" / snapshot.name / file
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


@contextmanager
def _asking_for(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The classes differ by release, and by its HTTP library.
        raise FileNotFoundError(
            f"{name}: no such vocabulary. It is no file, no folder, no whole model in the Hugging "
            f"Face cache, and the hub did not serve it: {error}"
        ) from error
