"""The part of Tokenizer that cuts a document into slices that each fit a model."""

from __future__ import annotations

from typing import NamedTuple

from wordpiece import _core
from wordpiece._arguments import require_positive
from wordpiece._model import Model

_USUAL_SIZE = 256


class Chunk(NamedTuple):
    text: str  # document[start:end]
    start: int
    end: int
    token_count: int  # The prefix and the special tokens included.


class Chunking:
    _model: Model
    model_max_length: int

    def chunk(
        self, text: str, max_tokens: int | None = None, overlap: int = 0, *, prefix: str = ""
    ) -> list[Chunk]:
        """Slices of a document that each have at most max_tokens, special tokens included.

        The default is the model's limit, up to 256. Room is left for `prefix`, which is what you
        will put before each chunk.
        """
        if not isinstance(text, str):  # Chunks are cut out of it by code points.
            raise TypeError(f"the text must be a str, not {type(text)}")
        if not isinstance(prefix, str):
            raise TypeError(f"the prefix must be a str, not {type(prefix)}")
        require_positive(max_tokens=max_tokens)
        if max_tokens is None:
            max_tokens = min(self._model.true_limit(self.model_max_length), _USUAL_SIZE)
        texts = _core.gather((text, prefix), False)
        places = _core.chunk(self._model.handle, texts, max_tokens, overlap)
        return [Chunk(text[start:end], start, end, count) for start, end, count in places]
