"""The tokenizers of transformers, with this library doing their encoding.

    from wordpiece.hf import AutoTokenizer   # In place of: from transformers import AutoTokenizer

A tokenizer keeps its class, as a base, and its Rust backend, which still decodes and saves. Only
the methods that encode are replaced. They use a model that is built from the backend's description.
"""

from __future__ import annotations

from collections import UserList
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar

from wordpiece import _core
from wordpiece._arguments import Options, plan_call
from wordpiece._encoding import Details, Encoding, encode_to_tensors, first_row
from wordpiece._mirror import mirror_of, warn_of_keeping
from wordpiece._model import Model
from wordpiece.tokenizers import _holders

try:
    import transformers
except ModuleNotFoundError as error:
    error.add_note("wordpiece.hf needs: pip install 'libwordpiece[transformers]'")
    raise

__all__ = ["AutoTokenizer", "speed_up"]

_Holder = TypeVar("_Holder")

# A class that overrides one of these encodes in a way of its own, as LayoutLMv2's does.
_ENCODING_METHODS = (
    "_encode_plus",
    "_batch_encode_plus",
    "_convert_encoding",
    "set_truncation_and_padding",
)
# The short ways to encode pass over these, so a class that overrides one takes the long way.
_METHODS_ON_THE_LONG_WAY = (
    "__call__",
    "_call_one",
    "_get_padding_truncation_strategies",
    "_switch_to_input_mode",
    "batch_encode_plus",
    "encode",
    "encode_plus",
    "tokenize",
)
_USUAL_KEYWORDS = frozenset(
    (
        "add_special_tokens",
        "max_length",
        "padding",
        "return_attention_mask",
        "return_offsets_mapping",
        "return_special_tokens_mask",
        "return_tensors",
        "return_token_type_ids",
        "truncation",
    )
)


class AutoTokenizer(transformers.AutoTokenizer):  # type: ignore[misc]
    """transformers.AutoTokenizer, whose tokenizers have been through speed_up."""

    @classmethod
    def from_pretrained(cls, *arguments: Any, **keywords: Any) -> Any:
        return speed_up(super().from_pretrained(*arguments, **keywords))


def speed_up(holder: _Holder) -> _Holder:
    """Makes a tokenizer encode with this library, in place, and returns what it was given.

    That may also be a pipeline, a SentenceTransformer, a CrossEncoder, or whatever
    wordpiece.tokenizers.speed_up takes. A tokenizer whose results this library cannot give exactly
    stays as it is, with a warning.
    """
    if _holders.is_original(holder):
        return _holders.speed_up(holder)
    tokenizers = _tokenizers_of(holder)
    if not _holders.replace_tokenizers(holder) and not tokenizers:
        raise TypeError(
            "speed_up takes a tokenizer, or a pipeline or a model that has loaded one, "
            f"not {type(holder)}"
        )
    for tokenizer in tokenizers:
        kind = tokenizer.__class__
        if issubclass(kind, _SpedUp):
            continue
        if not _inherits(kind, _ENCODING_METHODS):
            warn_of_keeping(tokenizer, f"{kind.__name__} has its own way to encode")
        elif mirror_of(tokenizer).current_model(tokenizer, ()) is not None:
            tokenizer.__class__ = _sped_up_class(kind)
    return holder


def _tokenizers_of(holder: Any) -> list[Any]:
    """Those of transformers."""
    found = [holder, *(getattr(part, "tokenizer", None) for part in _holders.parts_of(holder))]
    base = transformers.PreTrainedTokenizerBase
    return list({id(each): each for each in found if isinstance(each, base)}.values())


def _inherits(kind: type, methods: tuple[str, ...]) -> bool:
    usual = transformers.PreTrainedTokenizerFast
    return issubclass(kind, usual) and all(
        getattr(kind, name, None) is getattr(usual, name, None) for name in methods
    )


# ---- Encoding.


class _Encoding(Encoding):
    """A row with what the BatchEncoding of transformers asks of it."""

    n_sequences: int


class _Encodings(UserList[_Encoding]):
    """The rows of a result. Most callers never ask, so they are made on demand."""

    _source: tuple[Model, _core._Inputs, Options]  # Set in place of a call of __init__.

    @cached_property
    def data(self) -> list[_Encoding]:  # type: ignore[override]
        details = Details(*self._source)
        input_indexes: list[Any] = details["overflow_to_sample_mapping"]
        rows = [_Encoding(details, row) for row in range(len(input_indexes))]
        for row, index in zip(rows, input_indexes, strict=True):
            row.n_sequences = _core.count_sequences(self._source[1], index)
        return rows

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.data,)

    def __copy__(self) -> Any:
        return self.data.copy()


def _as_items(text: Any, text_pair: Any, is_split_into_words: bool) -> tuple[Any, bool]:
    """The texts or pairs of a call, and whether they came as a batch. None for a bad call."""
    if isinstance(text, str):
        is_batch = False
    elif not isinstance(text, (list, tuple)):
        return None, False
    else:
        is_batch = not is_split_into_words or (bool(text) and isinstance(text[0], (list, tuple)))
    if not is_batch:
        return [(text, text_pair) if text_pair else text], False
    if text_pair is None:
        return text, True
    matches = isinstance(text_pair, (list, tuple)) and len(text_pair) == len(text)
    return list(zip(text, text_pair, strict=True)) if matches else None, True


@lru_cache
def _plan_call(*arguments: Any) -> tuple[Options, tuple[str, ...]]:
    """transformers lets a row be longer than a max_length that comes without truncation."""
    options, names = plan_call(*arguments)
    return options._replace(longest_row=0), names


def _encode(
    theirs: Any, items: Any, is_batch: bool, padding: Any, truncation: Any, keywords: dict[str, Any]
) -> Any:
    """The result for a list of texts or pairs, or None if transformers is to answer."""
    given = keywords.get
    is_split = given("is_split_into_words", False)
    if not items or (is_split and isinstance(items[0], str)):
        return None
    model = mirror_of(theirs).current_model(theirs, items)
    if model is None:
        return None
    split_special_tokens = given("split_special_tokens")
    if theirs.split_special_tokens if split_special_tokens is None else split_special_tokens:
        model = model.twin
    with_type_ids, with_mask = given("return_token_type_ids"), given("return_attention_mask")
    tensor_type = given("return_tensors")
    try:
        options, names = _plan_call(
            given("add_special_tokens", True),
            padding,
            truncation,
            given("max_length"),
            given("stride", 0),
            given("pad_to_multiple_of"),
            given("padding_side") or theirs.padding_side,
            theirs.truncation_side,
            "token_type_ids" in theirs.model_input_names
            if with_type_ids is None
            else with_type_ids,
            "attention_mask" in theirs.model_input_names if with_mask is None else with_mask,
            given("return_special_tokens_mask", False),
            given("return_offsets_mapping", False),
            given("return_length", False),
            given("return_overflowing_tokens", False),
            theirs.model_max_length,
            0,
            mirror_of(theirs).can_pad,
        )
        inputs = _core.gather(items, is_split)
        if tensor_type in ("np", "pt"):
            data, tensor_type = encode_to_tensors(model, inputs, options, names, tensor_type), None
        else:
            data = _core.encode_to_lists(model.handle, inputs, options, names)
    except (TypeError, ValueError):
        return None  # Callers catch the errors of transformers, and some read their messages.

    if not options.truncation and not options.pad_to_length:
        rows = data["input_ids"]
        longest = rows[0] if options.pad_to_longest else max(rows, key=len)
        if len(longest) > theirs.model_max_length:
            limit, verbose = given("max_length"), given("verbose", True)
            theirs._eventual_warn_about_too_long_sequence(longest, limit, verbose)
    if not is_batch and not given("return_tensors") and not given("return_overflowing_tokens"):
        data = first_row(data)
    # The constructors would take as long as the encoding.
    encodings = object.__new__(_Encodings)
    encodings._source = model, inputs, options
    result = object.__new__(transformers.BatchEncoding)
    result.data, result._encodings = data, encodings
    result._n_sequences = _core.count_sequences(inputs, 0)
    return result if tensor_type is None else result.convert_to_tensors(tensor_type)


def _encode_as_planned(theirs: Any, items: Any, is_batch: bool, keywords: dict[str, Any]) -> Any:
    """For the keywords with which transformers calls its own methods."""
    padding = keywords.get("padding_strategy", False)
    truncation = keywords.get("truncation_strategy", False)
    return _encode(theirs, items, is_batch, padding, truncation, keywords)


def _encode_text(
    theirs: Any, text: Any, add_special_tokens: bool
) -> tuple[Model, list[int]] | None:
    """The ids of one text, with no padding or truncation. None if the long way is to be taken."""
    if type(text) is not str:
        return None
    model = mirror_of(theirs).current_model(theirs, (text,), with_layout=add_special_tokens)
    if model is None:
        return None
    if theirs.split_special_tokens:
        model = model.twin
    ids = _core.encode(model.handle, text, add_special_tokens)
    if len(ids) > theirs.model_max_length:
        theirs._eventual_warn_about_too_long_sequence(ids, None, True)
    return model, ids


class _SpedUp(transformers.PreTrainedTokenizerFast):  # type: ignore[misc]
    """The first base of the class that speed_up gives a tokenizer. The second is its own."""

    @classmethod
    def from_pretrained(cls, *arguments: Any, **keywords: Any) -> Any:
        own: Any = cls.__bases__[1]  # transformers 5 loads a subclass in another way.
        return speed_up(own.from_pretrained(*arguments, **keywords))

    def _add_tokens(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super()._add_tokens(*arguments, **keywords)
        finally:
            mirror_of(self).note_change()

    def __reduce__(self) -> tuple[Any, ...]:
        plain: Any = object.__new__(type(self).__bases__[1])
        vars(plain).update(vars(self))
        return speed_up, (plain,)

    if transformers.__version__.startswith("4."):

        def _batch_encode_plus(self, batch_text_or_text_pairs: Any, **keywords: Any) -> Any:
            items = batch_text_or_text_pairs
            is_listed = isinstance(items, (list, tuple))
            result = _encode_as_planned(self, items, True, keywords) if is_listed else None
            return super()._batch_encode_plus(items, **keywords) if result is None else result

    else:

        def _encode_plus(self, text: Any, text_pair: Any = None, **keywords: Any) -> Any:
            items, is_batch = _as_items(text, text_pair, keywords.get("is_split_into_words", False))
            is_chat = keywords.get("sanitize_control_tokens")
            result = None if is_chat else _encode_as_planned(self, items, is_batch, keywords)
            return super()._encode_plus(text, text_pair, **keywords) if result is None else result


class _SpedUpWithShortWays(_SpedUp):
    """The usual calls skip the layers of transformers, which take longer than a short text."""

    def __call__(self, text: Any = None, *arguments: Any, **keywords: Any) -> Any:
        is_batch = type(text) is list and bool(text) and type(text[0]) is str
        if (is_batch or type(text) is str) and not arguments and keywords.keys() <= _USUAL_KEYWORDS:
            padding, truncation = keywords.get("padding", False), keywords.get("truncation")
            # Of a max_length without truncation, transformers has a warning to give.
            if truncation or keywords.get("max_length") is None:
                items = text if is_batch else [text]
                result = _encode(self, items, is_batch, padding, truncation, keywords)
                if result is not None:
                    return result
        return super().__call__(text, *arguments, **keywords)

    def encode(self, text: Any, *arguments: Any, **keywords: Any) -> Any:
        if not arguments and keywords.keys() <= {"add_special_tokens"}:
            found = _encode_text(self, text, keywords.get("add_special_tokens", True))
            if found is not None:
                return found[1]
        return super().encode(text, *arguments, **keywords)

    def tokenize(self, text: Any, *arguments: Any, **keywords: Any) -> Any:
        if not arguments and keywords.keys() <= {"add_special_tokens"}:
            found = _encode_text(self, text, keywords.get("add_special_tokens", False))
            if found is not None:
                tokens = found[0].tokens
                return [tokens[number] for number in found[1]]
        return super().tokenize(text, *arguments, **keywords)


@cache
def _sped_up_class(kind: type) -> type:
    first_base = _SpedUpWithShortWays if _inherits(kind, _METHODS_ON_THE_LONG_WAY) else _SpedUp
    # chonkie knows a tokenizer of transformers by that word in str(type(tokenizer)).
    full_name = f"speed_up({kind.__module__}.{kind.__qualname__})"
    members = {"__module__": __name__, "__qualname__": full_name, "__doc__": kind.__doc__}
    # save_pretrained writes the name of the class, which must be one that transformers knows.
    return type(kind.__name__, (first_base, kind), members)
