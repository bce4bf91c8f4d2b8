"""Hands logits that are in memory to `answers`, which reads files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from wordpiece import _tensors


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def _is_sequence(value: object) -> bool:
    return isinstance(value, (list, tuple))


def _rank(value: Any) -> int:
    """Unlike numpy.ndim, this takes rows of unequal length, and tensors on any device."""
    if _is_sequence(value):
        return 1 + (_rank(value[0]) if value else 0)
    return len(getattr(value, "shape", ()))


def _as_array(value: Any) -> Any:
    """Rows of unequal length, as from unpadded records, are filled up with minus infinity."""
    if not _is_sequence(value):
        return np.ascontiguousarray(_tensors.to_array(value, np.float32))
    rows = [_tensors.to_array(row, np.float32) for row in value]
    shape = np.max([row.shape for row in rows], axis=0).astype(int) if rows else ()
    array = np.full((len(rows), *shape), -np.inf, np.float32)
    for index, row in enumerate(rows):
        place: Any = (index, *map(slice, row.shape))
        array[place] = row
    return array


def _is_start_and_end(value: Any) -> bool:
    return _is_sequence(value) and len(value) == 2 and all(_rank(part) == 2 for part in value)


def _name_arrays(logits: Any) -> dict[str, Any]:
    logits = getattr(logits, "predictions", logits)  # What Trainer.predict returns.
    if _is_start_and_end(logits):
        logits = {"start_logits": logits[0], "end_logits": logits[1]}
    elif not isinstance(logits, Mapping):
        logits = {"logits": logits}
    return {
        name: _as_array(value) if name.endswith("logits") else _tensors.to_array(value, np.int64)
        for name, value in logits.items()
        if name.endswith(("logits", "_id", "unique_ids"))
    }


def _is_whole_shard(value: Any) -> bool:
    return isinstance(value, Mapping) or hasattr(value, "predictions") or _rank(value) == 3


def save_logits(logits: Any, folder: str) -> list[str]:
    """Saves an archive for each shard, and gives their paths."""
    has_shards = _is_sequence(logits) and len(logits) > 0 and all(map(_is_whole_shard, logits))
    paths = []
    for number, shard in enumerate(logits if has_shards else [logits]):
        paths.append(os.path.join(folder, f"logits-{number}.npz"))
        np.savez(paths[-1], **_name_arrays(shard))
    return paths
