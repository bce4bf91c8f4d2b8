"""A tagger's logits to named entities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordpiece import _core, _tensors

if TYPE_CHECKING:
    from wordpiece._tokenizer import Tokenizer


class Entity(NamedTuple):
    label: str
    text: str  # The whole text's [start:end].
    start: int
    end: int
    score: float


def find_entities(
    tokenizer: Tokenizer, texts: Sequence[str], logits: Any, tags: Sequence[str]
) -> list[list[Entity]]:
    if isinstance(tags, str) or not all(isinstance(each, str) for each in (*texts, *tags)):
        raise TypeError("each text must be a str, and the tags a list of them")
    values = np.ascontiguousarray(_tensors.to_array(logits, np.float32))
    rows = values[np.newaxis] if values.ndim == 2 else values
    if rows.ndim != 3 or len(rows) != len(texts):
        raise ValueError(
            f"the logits need the shape [{len(texts)}, length, tags], not {values.shape}"
        )
    found = _core.entities(
        tokenizer._model.handle,
        _core.gather(tuple(texts), False),
        _core.gather(tuple(tags), False),
        rows,
        rows.shape[1],
        rows.shape[2],
        tokenizer.truncation_side == "left",
        tokenizer.padding_side == "left",
    )
    return [
        [Entity(label, text[start:end], start, end, score) for label, start, end, score in row]
        for text, row in zip(texts, found, strict=True)
    ]
