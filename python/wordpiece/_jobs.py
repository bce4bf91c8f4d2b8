"""The command's converters as functions, with its flags as keywords.

Wherever one reads a file of rows, it also takes a table in memory.
"""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, wait
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from wordpiece import _core
from wordpiece._logits import is_path, save_logits
from wordpiece._model import PathLike
from wordpiece._tables import hold_table, is_table

Manifests = dict[str, dict[str, Any]]
Input = Any  # A path, a pandas or Polars frame, an Arrow table or a datasets.Dataset.
_Tables = dict[str, object]
_Events = list[tuple[str, str, bytes]]
_Flags = list[tuple[str | None, bytes]]


def squad(**flags: Any) -> Manifests:
    """Runs `wordpiece squad`, and returns the manifest of each split: "train" and "eval"."""
    return _manifests(_run("squad", flags))


def classify(**flags: Any) -> Manifests:
    """Runs `wordpiece classify`, and returns the manifests: "train", "eval" and "predict"."""
    return _manifests(_run("classify", flags))


def nq(**flags: Any) -> Manifests:
    """Runs `wordpiece nq`, and returns the manifest of each split: "train" and "eval"."""
    return _manifests(_run("nq", flags))


def tag(**flags: Any) -> Manifests:
    """Runs `wordpiece tag`, and returns the manifests: "train", "eval" and "predict"."""
    return _manifests(_run("tag", flags))


def answers(*, logits: Any = None, **flags: Any) -> None:
    """Runs `wordpiece answers`, which writes predictions.json and its kin.

    `logits` are paths, or else a model's output: an array, a pair of start and end logits, a dict
    of named arrays, or a list with one of these for each shard.
    """
    items = logits if isinstance(logits, (list, tuple)) else [logits]
    if logits is None or all(map(is_path, items)):
        _run("answers", {**flags, "logits": logits})
        return
    with TemporaryDirectory() as folder:
        _run("answers", {**flags, "logits": save_logits(logits, folder)})


def score(data: Input, predictions: PathLike, **flags: Any) -> dict[str, Any]:
    """Runs `wordpiece score`, and returns what it would print."""
    scores: dict[str, Any] = json.loads(_output(_run("score", flags, (data, predictions))))
    return scores


def stats(*files: Input, **flags: Any) -> dict[str, Any]:
    """Runs `wordpiece stats`, and returns what it would print with --json."""
    if flags.get("output") is not None:
        raise TypeError("stats returns its figures, and takes no output")
    figures: dict[str, Any] = json.loads(_output(_run("stats", {**flags, "json": True}, files)))
    return figures


def chunk(*files: Input, output: PathLike, **flags: Any) -> None:
    """Runs `wordpiece chunk`, which writes JSON Lines. Tokenizer.chunk takes a text in memory."""
    _run("chunk", {**flags, "output": output}, files)


def train(*files: Input, **flags: Any) -> None:
    """Runs `wordpiece train`, which writes a vocabulary to the folder `output_dir`."""
    _run("train", flags, files)


def pretrain(**flags: Any) -> Manifests:
    """Runs `wordpiece pretrain`, and returns the manifest of its one split, "train"."""
    return _manifests(_run("pretrain", flags))


def _output(events: _Events) -> bytes:
    return b"".join(data for kind, _, data in events if kind == "output")


def _manifests(events: _Events) -> Manifests:
    return {split: json.loads(data) for kind, split, data in events if kind == "manifest"}


def _spell(name: str, value: object) -> bytes:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsencode(value)
    if isinstance(value, (int, float)) or (hasattr(value, "dtype") and not is_table(value)):
        return str(value).encode()
    raise TypeError(
        f"{name} takes a text, a path, a number or a list of them, not {type(value)}; "
        "an input may also be a DataFrame, an Arrow table or a datasets.Dataset"
    )


def _name_input(name: str, value: Input, tables: _Tables) -> Any:
    """Gives a table the name that stands for it in messages and manifests, such as <train_file>."""
    if not is_table(value):
        return value
    label = f"<{name}>" if f"<{name}>" not in tables else f"<{name} {len(tables) + 1}>"
    tables[label] = hold_table(value)
    return label


def spell_flags(
    command: str, flags: dict[str, Any], tables: _Tables
) -> Iterator[tuple[str, bytes]]:
    for name, value in flags.items():
        is_list = isinstance(value, (list, tuple))
        if value is not None and _core.flag_kind(command, name) == "paths":
            for item in value if is_list else [value]:
                yield name, _spell(name, _name_input(name, item, tables))
        elif is_list:
            items = [_spell(name, item) for item in value]
            if any(b"," in item for item in items):
                raise ValueError(f"the items of {name} cannot hold a comma")
            yield name, b",".join(items)
        elif value is not None:
            yield name, _spell(name, value)


def _run(command: str, flags: dict[str, Any], operands: tuple[Input, ...] = ()) -> _Events:
    tables: _Tables = {}
    spelled: _Flags = [*spell_flags(command, flags, tables)]
    spelled += [(None, os.fsencode(_name_input("table", item, tables))) for item in operands]
    events: _Events = []
    try:
        _run_interruptibly(command, spelled, tables, events)
    finally:
        for kind, _, line in events:
            if kind == "warning":
                warnings.warn(line.decode(errors="replace"), stacklevel=3)
            elif kind == "summary":
                print(line.decode(errors="replace"), file=sys.stderr)
    return events


def _run_interruptibly(command: str, flags: _Flags, tables: _Tables, events: _Events) -> None:
    """Python handles signals only on its main thread, and only outside C. So that one waits."""
    stop = bytearray(1)
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            _core.run_job(command, flags, tables, events, stop)
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    Thread(target=work, name=f"wordpiece {command}", daemon=True).start()
    try:
        # The timeout is for a signal that lands on one of the job's threads, and so wakes nobody.
        while not wait([outcome], timeout=0.1).done:
            pass
    finally:
        stop[0] = 1
        wait([outcome])  # While the job removes its temporary files.
    outcome.result()
