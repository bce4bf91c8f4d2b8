"""The arguments of transformers, in the terms of the C library."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from functools import lru_cache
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


def round_up(length: int, multiple: int | None) -> int:
    return length + -length % multiple if multiple else length


def length_limit(max_length: int | None, model_max_length: int) -> int | None:
    if max_length is not None:
        return max_length
    if model_max_length < NO_LIMIT:
        return model_max_length
    message = "the model states no maximum length: pass max_length to truncate or pad to one"
    warnings.warn(message, stacklevel=4)
    return None


@lru_cache(typed=True)  # This takes longer than encoding a short text.
def call_options(
    add_special_tokens: bool,
    padding: bool | str,
    truncation: bool | str | None,
    max_length: int | None,
    overlap: int | None,
    multiple: int | None,
    sides: tuple[str, str],
    model_max_length: int,
    threads: int,
) -> Options:
    """`overlap` is None unless overflow is wanted. `sides` are for padding and for truncation."""
    if truncation is None and padding is False and max_length is not None:
        truncation = True
    options = Options(
        add_special_tokens,
        padding_side=choose("padding_side", sides[0], SIDES),
        truncation_side=choose("truncation_side", sides[1], SIDES),
        threads=threads,
    )
    cut = choose("truncation", truncation, TRUNCATIONS)
    pad = choose("padding", padding, PADDINGS)
    limit = length_limit(max_length, model_max_length) if cut or pad == "max_length" else None
    if cut and limit is not None:
        if pad and round_up(limit, multiple) != limit:
            raise ValueError(f"max_length {limit} is no multiple of pad_to_multiple_of {multiple}")
        options = options._replace(
            truncation=cut, max_length=limit, overflow=overlap is not None, overlap=overlap or 0
        )
    if pad == "longest":
        return options._replace(pad_to_longest=True, pad_to_multiple=multiple or 0)
    if pad == "max_length":
        return options._replace(pad_to_length=round_up(limit or 0, multiple))
    return options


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
