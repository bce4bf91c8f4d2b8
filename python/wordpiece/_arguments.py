"""The arguments of transformers, in the terms of the C library."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

_Choice = TypeVar("_Choice")

# The enums of transformers are strings too, so they are found here.
DIALECTS = {None: 0, "bert": 1, "huggingface": 2}
SIDES = {"right": 0, "left": 1}
TRUNCATIONS = {
    None: 0,
    False: 0,
    True: 1,
    "do_not_truncate": 0,
    "longest_first": 1,
    "only_first": 2,
    "only_second": 3,
}
PADDINGS = {
    False: None,
    True: "longest",
    "do_not_pad": None,
    "longest": "longest",
    "max_length": "max_length",
}

# What transformers has for the model_max_length of a model that states none.
NO_LIMIT = int(1e30)


class Options(NamedTuple):
    """In the order that request.c reads."""

    add_special_tokens: bool = False
    overflow: bool = False
    truncation: int = 0
    truncation_side: int = 0
    max_length: int = 0
    overlap: int = 0
    pad_to_longest: bool = False
    padding_side: int = 0
    pad_to_length: int = 0
    pad_to_multiple: int = 0  # Only with pad_to_longest.
    threads: int = 0


def choose(argument: str, value: object, choices: Mapping[Any, _Choice]) -> _Choice:
    try:
        return choices[value]
    except (KeyError, TypeError):
        expected = ", ".join(map(repr, choices))
        raise ValueError(f"{argument} must be one of {expected}, not {value!r}") from None


def require_positive(**arguments: int | None) -> None:
    """The C library would take 0 for its default."""
    for name, value in arguments.items():
        if value is not None and value < 1:
            raise ValueError(f"{name} must be at least 1, not {value}")


def pair_up(text: Any, text_pair: Any, split_into_words: bool) -> tuple[tuple[Any, ...], bool]:
    """The inputs, each a sequence or a pair of them, and whether they were given as a batch."""
    is_batch = not isinstance(text, (str, bytes))
    if is_batch:
        text = _as_tuple("text", text)
    if is_batch and split_into_words:
        is_batch = bool(text) and isinstance(text[0], (list, tuple))
    if not is_batch:
        # As in transformers, an empty second text makes a pair only in a batch.
        return ((text, text_pair) if text_pair else text,), False
    if text_pair is None:
        return text, True
    text_pair = _as_tuple("text_pair", text_pair)
    if len(text) != len(text_pair):
        raise ValueError(f"text has {len(text)} items, but text_pair has {len(text_pair)}")
    return tuple(zip(text, text_pair, strict=True)), True


def _as_tuple(argument: str, batch: Any) -> tuple[Any, ...]:
    if isinstance(batch, (str, bytes, Mapping)) or not hasattr(batch, "__iter__"):
        raise TypeError(f"expected a list of texts for {argument}, but got {type(batch)}")
    return tuple(batch)
