"""The result for one text or pair. Its ids are made at once, and all else when it is read."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from wordpiece import _core, _encoding
from wordpiece._arguments import Options, round_up
from wordpiece._model import Model
from wordpiece.tokenizers._parts import Padding


class Batch:
    """The rows of one call. They are padded as they are read, since any id and token may pad."""

    def __init__(
        self, model: Model, inputs: _core._Inputs, options: Options, padding: Padding | None
    ) -> None:
        self.source = model, inputs, options
        self.padding = padding
        self.details = _encoding.Details(model, inputs, options)
        self.ids = self.details["input_ids"]
        self.width = 0
        if padding is not None:
            longest = max(map(len, self.ids), default=0)
            length = longest if padding.length is None else padding.length
            self.width = round_up(length, padding.pad_to_multiple_of)

    def padded(self, field: str, row: list[Any]) -> list[Any]:
        """A new list, which the caller may change."""
        if self.padding is None:
            return row.copy()
        fillers = [self.padding.filler(field)] * (self.width - len(row))
        return row + fillers if self.padding.direction == "right" else fillers + row

    @cached_property
    def windows(self) -> list[list[Encoding]]:
        """For each input, the rows that hold what truncation cut off."""
        model, inputs, options = self.source
        if not options.truncation or options.overflow:
            return [[] for _ in self.ids]
        whole = Batch(model, inputs, options._replace(overflow=True), self.padding)
        whole.width = self.width
        windows: list[list[Encoding]] = [[] for _ in self.ids]
        for row, index in enumerate(whole.input_indexes):
            windows[index].append(Encoding(whole, row))
        return [of_input[1:] for of_input in windows]

    @cached_property
    def input_indexes(self) -> list[Any]:
        return self.details["overflow_to_sample_mapping"]


class Encoding(_encoding.Encoding):
    """As tokenizers.Encoding, but it cannot be padded, truncated or merged afterwards."""

    _fields: dict[str, Any]  # A pickle holds these in place of the batch.

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch: Batch | None = batch
        self._index = index

    def _row(self, name: str) -> list[Any]:
        if (batch := self._batch) is None:
            return list(self._fields[name])
        return batch.padded(name, batch.details[name][self._index])

    @property
    def ids(self) -> list[int]:  # type: ignore[override]
        batch = self._batch
        if batch is None or batch.width:
            return self._row("input_ids")
        return batch.ids[self._index].copy()

    def __len__(self) -> int:
        if (batch := self._batch) is None:
            return len(self._fields["input_ids"])
        return max(len(batch.ids[self._index]), batch.width)

    @property
    def overflowing(self) -> list[Encoding]:
        if (batch := self._batch) is None:
            return list(self._fields["overflowing"])
        return list(batch.windows[self._index])

    @property
    def n_sequences(self) -> int:
        if (batch := self._batch) is None:
            return int(self._fields["n_sequences"])
        _, inputs, options = batch.source
        index = batch.input_indexes[self._index] if options.overflow else self._index
        return _core.count_sequences(inputs, index)

    def __getstate__(self) -> dict[str, Any]:
        fields: dict[str, Any] = {name: self._row(name) for name in _encoding.Details._FIELDS}
        fields |= {"overflowing": self.overflowing, "n_sequences": self.n_sequences}
        return {**vars(self), "_batch": None, "_index": 0, "_fields": fields}

    def __repr__(self) -> str:
        return f"Encoding(num_tokens={len(self)})"
