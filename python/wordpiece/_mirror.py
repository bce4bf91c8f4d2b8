"""Our model of a tokenizer of transformers, which follows the changes to that tokenizer."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from wordpiece import _core
from wordpiece._model import PADDING, Model, Rules

_MOST_ADDED_TOKENS_TO_COMPARE = 64

# A program may change its tokenizer between any two calls. After the first few builds,
# transformers therefore answers until it has spent about as long as another build would take.
_BUILDS_WITHOUT_DELAY = 8
_CHARACTERS_PER_BUILD = 200_000
_CHARACTERS_PER_INPUT = 100  # The fixed cost of a text.


class _Copy(NamedTuple):
    model: Model | None  # None if this library cannot run it.
    size: int
    has_few_added_tokens: bool
    splitting: tuple[Any, ...]
    layout: tuple[Any, ...]


class Mirror:
    """It has no reference to its tokenizer, which could then never be freed."""

    def __init__(self) -> None:
        self.can_pad = False
        self._copy: _Copy | None = None
        self._last_change = object()
        self._builds = 0
        self._characters_left_to_transformers = 0

    def note_change(self) -> None:
        """Call it after the change."""
        self._last_change = object()

    def current_model(
        self, theirs: Any, items: Sequence[Any], with_layout: bool = True
    ) -> Model | None:
        """None if transformers is to encode these items."""
        copy, backend = self._copy, theirs._tokenizer
        if (
            copy is not None
            and copy.splitting == self._splitting(backend, copy.has_few_added_tokens)
            and backend.id_to_token(copy.size) is None
            and (not with_layout or copy.layout == _layout(theirs))
        ):
            return copy.model
        if self._builds >= _BUILDS_WITHOUT_DELAY:
            self._characters_left_to_transformers += _cost_of(items)
            if self._characters_left_to_transformers < _CHARACTERS_PER_BUILD:
                return None
        self._builds += 1
        self._characters_left_to_transformers = 0
        copy = self._copy = self._new_copy(theirs)
        return copy.model

    def _splitting(self, backend: Any, has_few_added_tokens: bool) -> tuple[Any, ...]:
        """What decides the tokens of a text. It is read at every call, so it is brief."""
        model = backend.model
        return (
            self._last_change,
            _settings_of(backend.normalizer),
            _settings_of(backend.pre_tokenizer),
            backend.get_vocab_size(False),
            getattr(model, "unk_token", None),
            getattr(model, "continuing_subword_prefix", None),
            getattr(model, "max_input_chars_per_word", None),
            has_few_added_tokens and backend.get_added_tokens_decoder(),
        )

    def _new_copy(self, theirs: Any) -> _Copy:
        # These come first. If another thread makes a change during the build, they no longer
        # match, and the next call builds again.
        backend = theirs._tokenizer
        has_few = len(backend.get_added_tokens_decoder()) <= _MOST_ADDED_TOKENS_TO_COMPARE
        splitting, layout = self._splitting(backend, has_few), _layout(theirs)
        try:
            model = _build_model(theirs)
        except ValueError as reason:
            warn_of_keeping(theirs, reason)
            return _Copy(None, len(theirs), has_few, splitting, layout)
        self.can_pad = theirs.pad_token is not None
        return _Copy(model, model.size, has_few, splitting, layout)


# Kept outside the tokenizers, whose attributes are pickled, and hashed by datasets.
_mirrors: WeakKeyDictionary[Any, Mirror] = WeakKeyDictionary()


def mirror_of(theirs: Any) -> Mirror:
    return _mirrors.get(theirs) or _mirrors.setdefault(theirs, Mirror())


def warn_of_keeping(theirs: Any, reason: object) -> None:
    name = getattr(theirs, "name_or_path", None) or "the model"
    warnings.warn(f"{name} keeps its own tokenizer, and is not sped up: {reason}", stacklevel=3)


def _settings_of(part: Any) -> object:
    try:
        return None if part is None else part.__getstate__()
    except Exception:  # tokenizers raises no narrower kind for a part written in Python.
        return type(part)


def _layout(theirs: Any) -> tuple[Any, ...]:
    """What decides the special tokens and the padding around a text's tokens."""
    return (
        _settings_of(theirs._tokenizer.post_processor),
        str(theirs._special_tokens_map.get("pad_token")),  # The attribute takes microseconds.
        theirs.pad_token_type_id,
    )


def _cost_of(texts: Any) -> int:
    if isinstance(texts, (list, tuple)):
        return sum(map(_cost_of, texts))
    return _CHARACTERS_PER_INPUT + (len(texts) if isinstance(texts, str) else 0)


def _build_model(theirs: Any) -> Model:
    try:
        description = json.loads(theirs._tokenizer.to_str())
    except Exception as error:  # A part is written in Python.
        raise ValueError(error) from error
    description["padding"] = {"pad_token": theirs.pad_token}
    files = {"tokenizer.json": json.dumps(description, ensure_ascii=False).encode()}
    model = Model((b"tokenizer.json", False, files), Rules("huggingface"))
    for token in description["added_tokens"]:
        if _core.id_of_token(model.handle, token["content"]) != token["id"]:
            raise ValueError(f"the id of its added token {token['content']!r} is out of order")
    pads_alike = theirs.pad_token_id in (None, model.special_ids[PADDING])
    if theirs.pad_token_type_id != 0 or not pads_alike:
        raise ValueError("it pads with a token or a type id that is not supported")
    return model
