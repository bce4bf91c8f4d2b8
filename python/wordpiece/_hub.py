"""Downloads a model's small files from the Hugging Face hub. The C library reads its cache."""

from __future__ import annotations

import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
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
    if not force_download:
        try:
            return _core.cached_folder(name, cache, revision, subfolder)
        except FileNotFoundError as error:
            if local_files_only:
                raise
            if find_spec("huggingface_hub") is None:
                error.add_note("To download it, pip install huggingface_hub")
                raise
    _download(
        name,
        subfolder,
        cache_dir=cache,
        revision=revision,
        token=token,
        force_download=force_download,
        local_files_only=local_files_only,
    )
    return _core.cached_folder(name, cache, revision, subfolder)


def tokenizer_json(name: str, revision: str, token: str | None) -> bytes:
    """That one file of a model, which is all that `tokenizers` reads or caches."""
    name = f"google-bert/{name}" if name in _BUILT_IN else name
    try:
        source = locate(name, revision=revision, local_files_only=True)
    except FileNotFoundError:
        if find_spec("huggingface_hub") is None:
            raise
        source = _fetch(name, "tokenizer.json", revision=revision, token=token) or ""
    contents = _core.find_files(os.fsencode(source))[2] if source else {}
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
        _download(name, None)
    except Exception as error:  # Those of its HTTP library differ by release.
        cause = error.__cause__ or error
        return f"The download failed: {' '.join(str(cause).split())}"
    return None


def _is_path(name: str) -> bool:
    """A mistyped file name is not sent to the hub."""
    return os.path.exists(name) or "://" in name or name.endswith((".txt", ".json"))


def _download(name: str, subfolder: str | None, **options: Any) -> None:
    # One by one, because offline, snapshot_download gives whatever part the cache has.
    paths = {file: _fetch(name, file, subfolder=subfolder, **options) for file in _MODEL_FILES}
    vocabulary = paths["tokenizer.json"] or paths["vocab.txt"]
    if vocabulary is None:
        raise FileNotFoundError(f"{name} has no tokenizer.json and no vocab.txt")
    # huggingface_hub marks an absent file only if the reply names a commit, as a mirror's may not.
    snapshot = Path(vocabulary).parents[len(Path(subfolder or "").parts)]
    marks = snapshot.parents[1] / ".no_exist" / snapshot.name / (subfolder or "")
    for file, path in paths.items():
        if path is None:
            marks.mkdir(parents=True, exist_ok=True)
            (marks / file).touch()


def _fetch(name: str, file: str, **options: Any) -> str | None:
    """The file's path in the cache, or None if the hub says that the model has no such file."""
    hub, errors = import_module("huggingface_hub"), import_module("huggingface_hub.errors")
    try:
        return str(hub.hf_hub_download(name, file, **options))
    except (
        errors.HFValidationError,
        errors.RepositoryNotFoundError,
        errors.RevisionNotFoundError,
        errors.LocalEntryNotFoundError,
    ) as error:
        raise FileNotFoundError(
            f"{name} is no file, no folder and no whole model in the Hugging Face cache, and the "
            f"hub did not serve its {file}: {error}"
        ) from error
    except errors.EntryNotFoundError:
        return None
