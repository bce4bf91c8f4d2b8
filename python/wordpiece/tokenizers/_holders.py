"""Puts the stand-in into objects that hold a tokenizers.Tokenizer."""

from __future__ import annotations

import warnings
from typing import Any, TypeVar, cast

from wordpiece.tokenizers._tokenizer import Tokenizer

_Holder = TypeVar("_Holder")

_ATTRIBUTES = ("tokenizer", "query_tokenizer")  # ColBERT in fastembed has both.


def speed_up(holder: _Holder) -> _Holder:
    """Replaces the tokenizer of a model, such as one of fastembed, and returns that model.

    A tokenizer that this library cannot run exactly stays, with a warning. Given a
    tokenizers.Tokenizer itself, this returns its stand-in.
    """
    if is_original(holder):
        return cast(_Holder, _stand_in_for(holder))
    if not replace_tokenizers(holder):
        raise TypeError(
            f"speed_up takes a tokenizers.Tokenizer, or a model that has loaded one, not "
            f"{type(holder)}. Turn lazy_load off; for transformers, use wordpiece.hf.speed_up"
        )
    return holder


def is_original(value: object) -> bool:
    kind = type(value)
    return (kind.__module__, kind.__name__) == ("tokenizers", "Tokenizer")


def parts_of(holder: Any) -> list[Any]:
    """A SentenceTransformer has modules, with a tokenizer each, and fastembed wraps a model."""
    if hasattr(holder, "modules"):
        return list(holder.modules())
    return [holder, getattr(holder, "model", None)]


def replace_tokenizers(holder: object) -> bool:
    """Whether it holds any, of `tokenizers` or of ours."""
    holds_any = isinstance(holder, Tokenizer)
    for part in parts_of(holder):
        for name in _ATTRIBUTES:
            tokenizer = getattr(part, name, None)
            # A property that is not cached only shows the tokenizer of another part.
            if is_original(tokenizer) and name in getattr(part, "__dict__", ()):
                setattr(part, name, _stand_in_for(tokenizer))
                holds_any = True
            holds_any |= isinstance(tokenizer, Tokenizer)
    return holds_any


def _stand_in_for(original: Any) -> Any:
    try:
        stand_in = Tokenizer.from_str(original.to_str())
    except Exception as reason:  # tokenizers raises no narrower kind for a part written in Python.
        message = f"the model keeps its own tokenizer, and is not sped up: {reason}"
        warnings.warn(message, stacklevel=4)
        return original
    stand_in.encode_special_tokens = original.encode_special_tokens
    vars(stand_in).update(vars(original))
    return stand_in
