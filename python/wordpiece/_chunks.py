"""A document to slices that each fit a model."""

from __future__ import annotations

from typing import NamedTuple

from wordpiece import _core
from wordpiece._arguments import require_positive
from wordpiece._model import Model


class Chunk(NamedTuple):
    text: str  # document[start:end]
    start: int
    end: int
    token_count: int  # Special tokens included.


def chunks_of(
    model: Model, text: str, max_tokens: int | None, overlap: int, prefix: str = ""
) -> list[Chunk]:
    if not isinstance(text, str):  # Chunks are cut out of it by code points.
        raise TypeError(f"the text must be a str, not {type(text)}")
    if not isinstance(prefix, str):
        raise TypeError(f"the prefix must be a str, not {type(prefix)}")
    require_positive(max_tokens=max_tokens)
    texts = _core.gather((text, prefix), False)
    places = _core.chunk(model.handle, texts, max_tokens or 0, overlap)
    return [Chunk(text[start:end], start, end, count) for start, end, count in places]
