"""The arguments of transformers, in the terms of the C library."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from wordpiece._arrow import import_column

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
    longest_row: int = 0  # A longer one is an error. With 0, any length will do.


def choose(argument: str, value: object, choices: Mapping[Any, _Choice]) -> _Choice:
    try:
        return choices[value]
    except (KeyError, TypeError):
        expected = ", ".join(map(repr, choices))
        raise ValueError(f"{argument} must be one of {expected}, not {value!r}") from None


def choose_padding(padding: bool | str, can_pad: bool) -> str | None:
    strategy = choose("padding", padding, PADDINGS)
    if strategy and not can_pad:
        raise ValueError("padding was asked for, but the vocabulary has no padding token")
    return strategy


def require_positive(**arguments: int | None) -> None:
    """The C library would take 0 for its default."""
    for name, value in arguments.items():
        if value is not None and value < 1:
            raise ValueError(f"{name} must be at least 1, not {value}")


def round_up(length: int, multiple: int | None) -> int:
    return length + -length % multiple if multiple else length


def length_limit(max_length: int | None, model_max_length: int) -> int:
    if max_length is not None:
        return max_length
    if model_max_length < NO_LIMIT:
        return model_max_length
    raise ValueError("the model states no maximum length: pass max_length to truncate or pad to")


@lru_cache  # This takes longer than encoding a short text.
def plan_call(
    add_special_tokens: bool,
    padding: bool | str,
    truncation: bool | str | None,
    max_length: int | None,
    stride: int,
    multiple: int | None,
    padding_side: str,
    truncation_side: str,
    return_token_type_ids: bool,
    return_attention_mask: bool,
    return_special_tokens_mask: bool,
    return_offsets_mapping: bool,
    return_length: bool,
    return_overflowing_tokens: bool,
    model_max_length: int,
    threads: int,
    can_pad: bool,
) -> tuple[Options, tuple[str, ...]]:
    """The options of a tokenizer's call, and the names of the fields that it returns."""
    is_returned = {
        "input_ids": True,
        "token_type_ids": return_token_type_ids,
        "attention_mask": return_attention_mask,
        "special_tokens_mask": return_special_tokens_mask,
        "offset_mapping": return_offsets_mapping,
        "length": return_length,
        "overflow_to_sample_mapping": return_overflowing_tokens,
    }
    if truncation is None and not padding and max_length is not None:
        truncation = True
    options = Options(
        add_special_tokens,
        padding_side=choose("padding_side", padding_side, SIDES),
        truncation_side=choose("truncation_side", truncation_side, SIDES),
        threads=threads,
    )
    cut = choose("truncation", truncation, TRUNCATIONS)
    pad = choose_padding(padding, can_pad)
    require_positive(max_length=max_length)
    is_limited = cut or pad == "max_length" or max_length is not None
    limit = length_limit(max_length, model_max_length) if is_limited else 0
    if not cut:
        options = options._replace(longest_row=limit)
    else:
        if pad and round_up(limit, multiple) != limit:
            raise ValueError(f"max_length {limit} is no multiple of pad_to_multiple_of {multiple}")
        options = options._replace(truncation=cut, max_length=limit)
        if return_overflowing_tokens:
            options = options._replace(overflow=True, overlap=stride or 0)
    if pad == "longest":
        options = options._replace(pad_to_longest=True, pad_to_multiple=multiple or 0)
    elif pad == "max_length":
        options = options._replace(pad_to_length=round_up(limit, multiple))
    return options, tuple(name for name, wanted in is_returned.items() if wanted)


def pair_up(text: Any, text_pair: Any, split_into_words: bool) -> tuple[Any, Any, bool]:
    """The inputs, their second texts if those came apart, and whether they were a batch.

    Without second texts, an input is a sequence or a pair of them.
    """
    is_batch = not isinstance(text, (str, bytes))
    if is_batch:
        text = as_batch("text", text, split_into_words)
    if is_batch and split_into_words:
        is_batch = bool(text) and isinstance(text[0], (list, tuple))
    if not is_batch:
        # As in transformers, an empty second text makes a pair only in a batch.
        return ((text, text_pair) if text_pair else text,), None, False
    if text_pair is not None:
        text_pair = as_batch("text_pair", text_pair, split_into_words)
    return text, text_pair, True


def as_batch(argument: str, batch: Any, has_words: bool = False) -> Any:
    """A list, a tuple or an Arrow column of texts, which is what the extension reads."""
    if type(batch) in (list, tuple):
        return batch
    if isinstance(batch, Mapping) or hasattr(type(batch), "columns"):
        raise TypeError(
            f"expected a list of texts for {argument}, but got {type(batch)}: "
            "pass one of its columns"
        )
    if not has_words and (column := import_column(batch)) is not None:
        return column
    if hasattr(batch, "__arrow_c_array__") or hasattr(batch, "__arrow_c_stream__"):
        for method in ("to_pylist", "to_list"):  # Iterating would give the library's own scalars.
            if hasattr(batch, method):
                return getattr(batch, method)()
    try:
        items = None if isinstance(batch, (str, bytes)) else iter(batch)
    except TypeError:
        items = None
    if items is None:
        raise TypeError(f"expected a list of texts for {argument}, but got {type(batch)}")
    return list(items)
