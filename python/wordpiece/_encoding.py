"""The result of a tokenizer's call."""

from __future__ import annotations

from collections import UserDict
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from wordpiece import _core, _tensors
from wordpiece._arguments import Options

if TYPE_CHECKING:
    from wordpiece._model import Model


def encode_to_tensors(
    model: Model, inputs: _core._Inputs, options: Options, names: tuple[str, ...], framework: str
) -> dict[str, Any]:
    arrays = _core.encode_to_arrays(model.handle, inputs, options, names)
    if arrays is None:
        ragged = _core.encode_to_lists(model.handle, inputs, options, names)
        return _tensors.convert_lists(ragged, framework)
    return arrays if framework == "np" else _tensors.convert_arrays(arrays, framework)


def first_row(lists: dict[str, list[Any]]) -> dict[str, Any]:
    """The result for one text. As in transformers, its length stays a list."""
    return {name: rows if name == "length" else rows[0] for name, rows in lists.items()}


class CharSpan(NamedTuple):
    start: int
    end: int


class TokenSpan(NamedTuple):
    start: int
    end: int


class Details(dict[str, list[list[Any]]]):
    """Each field of a call's result, by row. Most callers never ask, so each is made on demand."""

    _FIELDS = (
        "input_ids",
        "token_type_ids",
        "attention_mask",
        "special_tokens_mask",
        "offset_mapping",
        "word_ids",
        "sequence_ids",
        "tokens",
    )
    __slots__ = ("_inputs", "_model", "_options")

    def __init__(self, model: Model, inputs: _core._Inputs, options: Options) -> None:
        self._model = model
        self._inputs = inputs
        self._options = options

    def __missing__(self, name: str) -> list[list[Any]]:
        if name == "tokens":
            tokens = self._model.tokens
            self[name] = [[tokens[number] for number in row] for row in self["input_ids"]]
        else:
            handle = self._model.handle
            self.update(_core.encode_to_lists(handle, self._inputs, self._options, (name,)))
        return self[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({name: self[name] for name in self._FIELDS},)


class _Field:
    """An attribute of Encoding: a copy of its row, which the caller may change."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, encoding: Encoding, owner: type) -> list[Any]:
        return self if encoding is None else list(encoding._row(self._name))


class Encoding:
    """One row of a BatchEncoding."""

    ids = _Field("input_ids")
    type_ids = _Field("token_type_ids")
    attention_mask = _Field("attention_mask")
    special_tokens_mask = _Field("special_tokens_mask")
    offsets = _Field("offset_mapping")
    word_ids = _Field("word_ids")
    sequence_ids = _Field("sequence_ids")
    tokens = _Field("tokens")

    def __init__(self, details: Mapping[str, list[list[Any]]], index: int) -> None:
        self._details = details
        self._index = index

    def __getstate__(self) -> dict[str, Any]:
        """Only its own row, or sending a batch's rows one by one would take quadratic time."""
        own = {name: [self._row(name)] for name in Details._FIELDS}
        return {**vars(self), "_details": own, "_index": 0}

    def _row(self, name: str) -> list[Any]:
        return self._details[name][self._index]

    def __len__(self) -> int:
        return len(self._row("sequence_ids"))

    def token_to_sequence(self, token_index: int) -> int | None:
        return self._row("sequence_ids")[token_index] if token_index < len(self) else None

    def token_to_word(self, token_index: int) -> int | None:
        return self._row("word_ids")[token_index] if token_index < len(self) else None

    def token_to_chars(self, token_index: int) -> CharSpan | None:
        if self.token_to_sequence(token_index) is None:
            return None
        return CharSpan(*self._row("offset_mapping")[token_index])

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> TokenSpan | None:
        places = zip(self._row("word_ids"), self._row("sequence_ids"), strict=True)
        found = [i for i, place in enumerate(places) if place == (word_index, sequence_index)]
        return TokenSpan(found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> CharSpan | None:
        tokens = self.word_to_tokens(word_index, sequence_index)
        if tokens is None:
            return None
        offsets = self._row("offset_mapping")
        return CharSpan(offsets[tokens.start][0], offsets[tokens.end - 1][1])

    def char_to_token(self, char_index: int, sequence_index: int = 0) -> int | None:
        sequences = self._row("sequence_ids")
        for index, (start, end) in enumerate(self._row("offset_mapping")):
            if start <= char_index < end and sequences[index] == sequence_index:
                return index
        return None

    def char_to_word(self, char_index: int, sequence_index: int = 0) -> int | None:
        token = self.char_to_token(char_index, sequence_index)
        return None if token is None else self.token_to_word(token)


class BatchEncoding(UserDict[str, Any]):
    """A dict of model inputs, which also relates tokens, words and characters.

    Methods such as token_to_chars take (row, index), or only the index for row 0.
    """

    def __init__(
        self,
        data: Mapping[str, Any] | None = None,
        details: Mapping[str, list[list[Any]]] | None = None,
    ) -> None:
        self.data = {} if data is None else dict(data)
        self._details = details

    # A tokenizer's call skips __init__ and sets `data` and this, since that is a fifth of its time.
    _source: tuple[Model, _core._Inputs, Options]

    @cached_property
    def _details(self) -> Mapping[str, list[list[Any]]] | None:
        return Details(*self._source)

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_details": self._details}
        state.pop("_source", None)
        return state

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return self.data[key]
        if self._details is None and isinstance(key, slice):
            return {name: values[key] for name, values in self.data.items()}
        if self._details is None:
            raise KeyError(key)
        rows = range(len(self._details["sequence_ids"]))
        if isinstance(key, slice):
            return [self._encoding(row) for row in rows[key]]
        return self._encoding(rows[key])

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["data"][name]
        except KeyError:
            raise AttributeError(name) from None

    def _encoding(self, row: int) -> Encoding:
        if self._details is None:
            raise ValueError("only the direct result of a tokenizer's call knows its words")
        return Encoding(self._details, row)

    def _place(self, row_or_index: int, index: int | None) -> tuple[Encoding, int]:
        if index is None:
            return self._encoding(0), row_or_index
        return self._encoding(row_or_index), index

    @property
    def is_fast(self) -> bool:
        return self._details is not None

    @property
    def encodings(self) -> list[Encoding] | None:
        return self[:] if self.is_fast else None

    def tokens(self, batch_index: int = 0) -> list[str]:
        return self._encoding(batch_index).tokens

    def word_ids(self, batch_index: int = 0) -> list[int | None]:
        """For each token, the word of its text. None for special tokens and padding."""
        return self._encoding(batch_index).word_ids

    def sequence_ids(self, batch_index: int = 0) -> list[int | None]:
        """For each token, 0 or 1 for its text. None for special tokens and padding."""
        return self._encoding(batch_index).sequence_ids

    def token_to_sequence(
        self, batch_or_token_index: int, token_index: int | None = None
    ) -> int | None:
        return Encoding.token_to_sequence(*self._place(batch_or_token_index, token_index))

    def token_to_word(
        self, batch_or_token_index: int, token_index: int | None = None
    ) -> int | None:
        return Encoding.token_to_word(*self._place(batch_or_token_index, token_index))

    def token_to_chars(
        self, batch_or_token_index: int, token_index: int | None = None
    ) -> CharSpan | None:
        return Encoding.token_to_chars(*self._place(batch_or_token_index, token_index))

    def word_to_tokens(
        self, batch_or_word_index: int, word_index: int | None = None, sequence_index: int = 0
    ) -> TokenSpan | None:
        encoding, index = self._place(batch_or_word_index, word_index)
        return encoding.word_to_tokens(index, sequence_index)

    def word_to_chars(
        self, batch_or_word_index: int, word_index: int | None = None, sequence_index: int = 0
    ) -> CharSpan | None:
        encoding, index = self._place(batch_or_word_index, word_index)
        return encoding.word_to_chars(index, sequence_index)

    def char_to_token(
        self, batch_or_char_index: int, char_index: int | None = None, sequence_index: int = 0
    ) -> int | None:
        encoding, index = self._place(batch_or_char_index, char_index)
        return encoding.char_to_token(index, sequence_index)

    def char_to_word(
        self, batch_or_char_index: int, char_index: int | None = None, sequence_index: int = 0
    ) -> int | None:
        encoding, index = self._place(batch_or_char_index, char_index)
        return encoding.char_to_word(index, sequence_index)

    def convert_to_tensors(
        self, tensor_type: str | None = None, prepend_batch_axis: bool = False
    ) -> BatchEncoding:
        if tensor_type is not None:
            for name, values in self.data.items():
                if prepend_batch_axis or _tensors.framework_of(values) != tensor_type:
                    rows = [values] if prepend_batch_axis else values
                    self.data[name] = _tensors.from_lists(name, rows, tensor_type)
        return self

    def to(self, device: Any, *, non_blocking: bool = False) -> Self:
        """Moves torch tensors to a device."""
        for name, values in self.data.items():
            if hasattr(values, "to"):
                self.data[name] = values.to(device=device, non_blocking=non_blocking)
        return self
