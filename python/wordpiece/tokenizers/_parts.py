"""What a tokenizer.json describes beside the vocabulary, in the forms that `tokenizers` gives."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpiece._arguments import SIDES, TRUNCATIONS, choose, require_positive

_STRATEGIES = {
    "longest_first": "LongestFirst",
    "only_first": "OnlyFirst",
    "only_second": "OnlySecond",
}
_DIRECTIONS = {"right": "Right", "left": "Left"}


@dataclass(unsafe_hash=True)
class AddedToken:
    """A token that is never split. By default, it is matched in normalized text unless special."""

    content: str = ""
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool | None = None
    special: bool = False

    def __str__(self) -> str:
        return self.content


class Part:
    """The settings of a model, a normalizer or the like. They can be read, but not changed."""

    def __init__(self, settings: dict[str, Any]) -> None:
        vars(self).update(settings)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this part of the tokenizer has no setting {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{name} cannot be set: give the tokenizer a whole new part")

    def __getstate__(self) -> bytes:
        """JSON, as the parts of `tokenizers` give."""
        return json.dumps(vars(self)).encode()

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(json.loads(state))


def _name_of(stored: str, names: dict[str, str]) -> str:
    return choose("a setting of tokenizer.json", stored, {v: name for name, v in names.items()})


class Truncation(NamedTuple):
    max_length: int
    stride: int
    strategy: str
    direction: str

    @staticmethod
    def of_json(stored: dict[str, Any]) -> Truncation:
        return Truncation(
            max_length=stored["max_length"],
            stride=stored["stride"],
            strategy=_name_of(stored["strategy"], _STRATEGIES),
            direction=_name_of(stored.get("direction", "Right"), _DIRECTIONS),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "direction": choose("direction", self.direction, _DIRECTIONS),
            "max_length": self.max_length,
            "strategy": choose("strategy", self.strategy, _STRATEGIES),
            "stride": self.stride,
        }

    def as_options(self) -> dict[str, Any]:
        """The fields of _arguments.Options."""
        require_positive(max_length=self.max_length)
        choose("strategy", self.strategy, _STRATEGIES)
        side = choose("direction", self.direction, SIDES)
        if self.max_length > _LONGEST_WINDOW:  # Some files mean "never" by a huge number.
            return {"longest_row": self.max_length}
        return {
            "truncation": TRUNCATIONS[self.strategy],
            "truncation_side": side,
            "max_length": self.max_length,
            "overlap": self.stride,
        }


_LONGEST_WINDOW = 1 << 20  # WP_MAX_SEQUENCE_LENGTH.


class Padding(NamedTuple):
    length: int | None  # None pads to the longest row of a batch.
    pad_to_multiple_of: int | None
    pad_id: int
    pad_token: str
    pad_type_id: int
    direction: str

    @staticmethod
    def of_json(stored: dict[str, Any]) -> Padding:
        strategy = stored["strategy"]
        return Padding(
            length=None if strategy == "BatchLongest" else strategy["Fixed"],
            pad_to_multiple_of=stored.get("pad_to_multiple_of"),
            pad_id=stored["pad_id"],
            pad_token=stored["pad_token"],
            pad_type_id=stored["pad_type_id"],
            direction=_name_of(stored["direction"], _DIRECTIONS),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "strategy": "BatchLongest" if self.length is None else {"Fixed": self.length},
            "direction": _DIRECTIONS[self.direction],
            "pad_to_multiple_of": self.pad_to_multiple_of,
            "pad_id": self.pad_id,
            "pad_type_id": self.pad_type_id,
            "pad_token": self.pad_token,
        }

    def filler(self, field: str) -> object:
        """What pads that field of a row."""
        if field == "input_ids":
            return self.pad_id
        if field == "token_type_ids":
            return self.pad_type_id
        return self.pad_token if field == "tokens" else _FILLERS[field]


_FILLERS = {
    "attention_mask": 0,
    "special_tokens_mask": 1,
    "offset_mapping": (0, 0),
    "word_ids": None,
    "sequence_ids": None,
}
