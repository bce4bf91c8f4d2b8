"""Adds tokens to a model by rewriting its files, which pickles and saved folders then carry."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from wordpiece import _core
from wordpiece._model import Model

# Held from reading a tokenizer's tokens to storing more, so that no thread's are lost. Calls that
# encode never take it. A fork waits for it, or the child could find it held for ever.
changing = threading.RLock()
os.register_at_fork(
    before=changing.acquire, after_in_parent=changing.release, after_in_child=changing.release
)


class _HasContent(Protocol):
    @property
    def content(self) -> str: ...


Token = str | _HasContent  # Such as tokenizers.AddedToken.


class AddedToken(NamedTuple):
    """As the files of transformers describe one."""

    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = True
    special: bool = False

    @staticmethod
    def of(token: Token | Mapping[str, Any], special: bool = False) -> AddedToken:
        fields: Mapping[str, Any]
        if isinstance(token, str):
            fields = {"content": token}
        elif isinstance(token, Mapping):
            fields = token
        elif hasattr(token, "content"):
            fields = {name: getattr(token, name) for name in AddedToken._fields}
        else:
            raise TypeError(f"a token must be a str or an AddedToken, not {type(token)}")
        special = special or fields.get("special", False)
        given = {name: fields[name] for name in AddedToken._fields if fields.get(name) is not None}
        return AddedToken(**{"normalized": not special, **given, "special": special})


def _stated_tokens(model: Model) -> dict[str, AddedToken]:
    """Those of the model's files. As in the C library, the first description of each decides."""
    config = model.special_tokens_config
    listed = [
        *(model.config("tokenizer.json").get("added_tokens") or ()),
        *config.get("added_tokens_decoder", {}).values(),
    ]
    found = [*map(AddedToken.of, listed), *(AddedToken.of(t, True) for t in model.named_tokens)]
    if "added_tokens_decoder" not in config:
        found += map(AddedToken.of, model.config("added_tokens.json"))
    tokens: dict[str, AddedToken] = {}
    for token in found:
        first = tokens.setdefault(token.content, token)
        tokens[token.content] = first._replace(special=first.special or token.special)
    return tokens


def _by_content(value: Any) -> Any:
    """transformers refuses in the config what special_tokens_map.json may say of a token."""
    if isinstance(value, list):
        return [*map(_by_content, value)]
    return value.get("content", value) if isinstance(value, dict) else value


def with_tokens(
    model: Model, new_tokens: Iterable[AddedToken], roles: Mapping[str, Any]
) -> tuple[Model, int]:
    """A model with these tokens too, and how many of them it lacked in that form.

    `roles` are entries for tokenizer_config.json, such as "pad_token".
    """
    tokens = _stated_tokens(model)
    added = 0
    for token in new_tokens:
        if token.content and tokens.get(token.content) != token:
            tokens[token.content] = token
            added += 1
    if not added and not roles:
        return model, 0

    by_id = {}
    unused_id = model.size
    for content, token in tokens.items():
        number = _core.id_of_token(model.handle, content)
        if number < 0:
            number, unused_id = unused_id, unused_id + 1
        by_id[number] = token._asdict()
    by_id = dict(sorted(by_id.items()))

    # The list of added tokens takes the place of these two.
    superseded = ("special_tokens_map.json", "added_tokens.json")
    files = {name: content for name, content in model.contents.items() if name not in superseded}
    config = {key: _by_content(value) for key, value in model.special_tokens_config.items()}
    config |= {**roles, "added_tokens_decoder": by_id}
    files["tokenizer_config.json"] = json.dumps(config).encode()
    if description := model.config("tokenizer.json"):
        description["added_tokens"] = [{"id": number, **token} for number, token in by_id.items()]
        files["tokenizer.json"] = json.dumps(description, ensure_ascii=False).encode()
    elif "vocab.txt" not in files:  # A built-in vocabulary.
        files["vocab.txt"] = _core.vocab_text(model.handle)
    return Model((model.name, model.is_folder, files), model.rules), added
