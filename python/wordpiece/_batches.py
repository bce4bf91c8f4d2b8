"""The part of Tokenizer that sorts many texts into padded batches of similar length."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordpiece import _core, _tensors
from wordpiece._arguments import NO_LIMIT, as_batch, plan_call, require_positive
from wordpiece._model import Model

_INDEXES = "overflow_to_sample_mapping"


class Batch(NamedTuple):
    indexes: NDArray[np.int64]  # Of each row, among the texts.
    inputs: dict[str, Any]  # For the model.


class Batching:
    _model: Model
    model_max_length: int
    model_input_names: list[str]
    padding_side: str
    truncation_side: str
    threads: int

    def batches(
        self,
        text: str | Iterable[Any],
        text_pair: Iterable[Any] | None = None,
        *,
        max_batch_tokens: int | None = None,
        max_batch_size: int | None = None,
        truncation: bool | str = False,
        max_length: int | None = None,
        add_special_tokens: bool = True,
        pad_to_multiple_of: int | None = None,
        return_tensors: str = "np",
        return_token_type_ids: bool | None = None,
        return_offsets_mapping: bool = False,
    ) -> list[Batch]:
        """Tokenizes texts or pairs once, into padded batches of similar length, the longest first.

        A batch has at most max_batch_tokens cells, by default 4,096. If `text` is one str, it is a
        query that is paired with each of text_pair. A row beyond max_length, which is by default
        the model's limit, is an error unless you ask for truncation.
        """
        require_positive(max_batch_tokens=max_batch_tokens, max_batch_size=max_batch_size)
        if return_token_type_ids is None:
            return_token_type_ids = "token_type_ids" in self.model_input_names
        limit = self._model.true_limit(self.model_max_length)
        if max_length is None and limit < NO_LIMIT:
            max_length = limit
        options, names = plan_call(
            add_special_tokens=add_special_tokens,
            padding=True,
            truncation=truncation,
            max_length=max_length,
            stride=0,
            multiple=pad_to_multiple_of,
            padding_side=self.padding_side,
            truncation_side=self.truncation_side,
            return_token_type_ids=return_token_type_ids,
            return_attention_mask=True,
            return_special_tokens_mask=False,
            return_offsets_mapping=return_offsets_mapping,
            return_length=False,
            return_overflowing_tokens=False,
            model_max_length=limit,
            threads=self.threads,
            can_pad=True,  # The mask hides whatever id pads.
        )
        seconds = None if text_pair is None else as_batch("text_pair", text_pair)
        if isinstance(text, str) and seconds is not None:
            text = [text] * len(text_pair if isinstance(text_pair, Sized) else seconds)
        inputs = _core.gather(as_batch("text", text), False, seconds)
        budget = (max_batch_tokens or 0, max_batch_size or 0)
        found = _core.encode_to_minibatches(
            self._model.handle, inputs, options, (*names, _INDEXES), budget
        )
        return [
            Batch(arrays.pop(_INDEXES), _tensors.convert_arrays(arrays, return_tensors))
            for arrays in found
        ]
