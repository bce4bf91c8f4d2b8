"""The part of Tokenizer that goes between ids, tokens and text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from wordpiece import _core, _tensors
from wordpiece._added_tokens import AddedToken, Token, changing, with_tokens
from wordpiece._model import ROLES, Model

_SPECIALS = ("unk", "cls", "sep", "pad", "mask")  # In the order of wp_special.
_FIXED_ROLES = ("unk_token", "cls_token", "sep_token")
_CLINGING = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


def _clean_up(text: str) -> str:
    for spaced in _CLINGING:  # In this order, since one replacement can lead to a later one.
        text = text.replace(spaced, spaced.strip())
    return text


def join_tokens(tokens: Iterable[str], prefix: str, cleans_up: bool = True) -> str:
    """As the WordPiece decoder of `tokenizers`."""
    pieces: list[str] = []
    for token in tokens:
        joined = token.removeprefix(prefix) if token.startswith(prefix) else f" {token}"
        pieces.append(joined if pieces else token)
    return "".join(map(_clean_up, pieces) if cleans_up else pieces)


def known_ids(model: Model, token_ids: Any) -> NDArray[np.int32]:
    """Without those beyond the vocabulary."""
    ids: NDArray[np.int64] = _tensors.to_array(token_ids, np.int64)
    if ids.size and ids.min() < 0:
        raise ValueError(f"an id cannot be negative: {ids.min()}")
    return ids[ids < model.size].astype(np.int32)


def _contents(tokens: Iterable[Any]) -> list[str]:
    """Without repeats."""
    return list(dict.fromkeys(AddedToken.of(token).content for token in tokens if token))


def _is_batch(ids: Any) -> bool:
    if isinstance(ids, (list, tuple)) or getattr(ids, "dtype", None) == np.dtype(object):
        return len(ids) > 0 and np.ndim(ids[0]) > 0  # Its rows may differ in length.
    return np.ndim(ids) > 1


def _special_id(kind: str) -> property:
    return property(lambda self: self._special_id(kind), doc="None if the model has none.")


def _special_token(kind: str) -> property:
    return property(lambda self: self._special_token(kind), doc="None if the model has none.")


class Vocabulary:
    _model: Model
    clean_up_tokenization_spaces: bool

    unk_token, unk_token_id = _special_token("unk"), _special_id("unk")
    cls_token, cls_token_id = _special_token("cls"), _special_id("cls")
    sep_token, sep_token_id = _special_token("sep"), _special_id("sep")
    pad_token, pad_token_id = _special_token("pad"), _special_id("pad")
    mask_token, mask_token_id = _special_token("mask"), _special_id("mask")
    pad_token_type_id = 0

    def _special_id(self, kind: str) -> int | None:
        number = self._model.special_ids[_SPECIALS.index(kind)]
        return None if number < 0 else number

    def _special_token(self, kind: str) -> str | None:
        number = self._special_id(kind)
        return None if number is None else _core.token_of_id(self._model.handle, number)

    @property
    def special_tokens_map(self) -> dict[str, str]:
        kinds = ("unk", "sep", "pad", "cls", "mask")
        return {f"{kind}_token": token for kind in kinds if (token := self._special_token(kind))}

    @property
    def all_special_tokens(self) -> list[str]:
        config = self._model.special_tokens_config
        ends = (config.get("bos_token"), config.get("eos_token"))
        return _contents((*ends, *self.special_tokens_map.values(), *self._model.extra_tokens))

    @property
    def additional_special_tokens(self) -> list[str]:
        return _contents(self._model.extra_tokens)

    @property
    def all_special_ids(self) -> list[int]:
        return self.convert_tokens_to_ids(self.all_special_tokens)

    @property
    def vocab_size(self) -> int:
        """Without added tokens, which len() counts."""
        return self._model.vocab_size

    def __len__(self) -> int:
        return self._model.size

    def get_vocab(self) -> dict[str, int]:
        return self._model.vocab()

    @property
    def vocab(self) -> dict[str, int]:
        return self.get_vocab()

    @property
    def _tokenizer(self) -> SimpleNamespace:
        """Where the NER pipeline of transformers looks for the prefix.

        If it finds none, it guesses words from spaces, and returns wrong entities.
        """
        return SimpleNamespace(model=SimpleNamespace(continuing_subword_prefix=self._model.prefix))

    def add_tokens(self, new_tokens: Token | Iterable[Token], special_tokens: bool = False) -> int:
        """Makes each a token that is never split. Returns how many were not added before."""
        if isinstance(new_tokens, str) or not isinstance(new_tokens, Iterable):
            new_tokens = [new_tokens]
        tokens = [AddedToken.of(token, special_tokens) for token in new_tokens]
        with changing:
            self._model, added = with_tokens(self._model, tokens, {})
        return added

    def add_special_tokens(
        self,
        special_tokens_dict: Mapping[str, Any],
        replace_additional_special_tokens: bool = True,
    ) -> int:
        """Adds tokens by role: {"pad_token": "<pad>", "additional_special_tokens": ["<e1>"]}."""
        with changing:
            tokens, roles = self._read_roles(special_tokens_dict, replace_additional_special_tokens)
            self._model, added = with_tokens(self._model, tokens, roles)
        return added

    def _read_roles(
        self, by_role: Mapping[str, Any], replaces_additional: bool
    ) -> tuple[list[AddedToken], dict[str, Any]]:
        tokens: list[AddedToken] = []
        roles: dict[str, Any] = {}
        for role, given in by_role.items():
            if role in ("additional_special_tokens", "extra_special_tokens"):
                if not isinstance(given, (list, tuple)):
                    raise TypeError(f"{role} must be a list of tokens, not {type(given)}")
                tokens += (AddedToken.of(token, special=True) for token in given)
                kept = [] if replaces_additional else self.additional_special_tokens
                roles["additional_special_tokens"] = _contents((*kept, *given))
                if isinstance(self._model.special_tokens_config.get("extra_special_tokens"), list):
                    roles["extra_special_tokens"] = roles["additional_special_tokens"]
            elif role in ROLES:
                tokens.append(AddedToken.of(given, special=True))
                roles[role] = tokens[-1].content
                if role in _FIXED_ROLES and roles[role] != getattr(self, role):
                    raise ValueError(f"the {role} is part of the model, and cannot be changed")
            else:
                raise ValueError(f"{role!r} is not one of {ROLES} or 'additional_special_tokens'")
        return tokens, roles

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return self._model.template_lengths[bool(pair)]

    def get_special_tokens_mask(
        self,
        token_ids_0: Iterable[int],
        token_ids_1: None = None,
        already_has_special_tokens: bool = False,
    ) -> list[int]:
        if not already_has_special_tokens or token_ids_1 is not None:
            raise ValueError(
                "pass one sequence with already_has_special_tokens=True, "
                "or call the tokenizer with return_special_tokens_mask=True"
            )
        special = set(self.all_special_ids)
        return [int(number in special) for number in _tensors.to_lists(token_ids_0)]

    @overload
    def convert_tokens_to_ids(self, tokens: str) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def convert_tokens_to_ids(self, tokens: Iterable[str]) -> list[int]: ...
    def convert_tokens_to_ids(self, tokens: str | Iterable[str]) -> int | list[int]:
        """What is not in the vocabulary gets the id of the unknown token."""
        if not isinstance(tokens, str):
            return [self.convert_tokens_to_ids(token) for token in tokens]
        number = _core.id_of_token(self._model.handle, tokens)
        return number if number >= 0 else self._model.special_ids[0]

    @overload
    def convert_ids_to_tokens(self, ids: int, skip_special_tokens: bool = False) -> str: ...
    @overload
    def convert_ids_to_tokens(
        self, ids: Iterable[SupportsIndex], skip_special_tokens: bool = False
    ) -> list[str]: ...
    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        """An id beyond the vocabulary gives None."""
        handle = self._model.handle
        ids = _tensors.to_lists(ids)
        if isinstance(ids, int):
            return _core.token_of_id(handle, ids)
        skipped = self.all_special_ids if skip_special_tokens else ()
        return [_core.token_of_id(handle, number) for number in ids if number not in skipped]

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> str:
        return join_tokens(tokens, self._model.prefix)

    def decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
    ) -> Any:
        """Ids to a str, or a batch of them to a list.

        Ids beyond the vocabulary, as a model's spare rows give, are left out.
        """
        if _is_batch(token_ids):
            return self.batch_decode(token_ids, skip_special_tokens, clean_up_tokenization_spaces)
        known = known_ids(self._model, token_ids)
        text = _core.decode(self._model.handle, known, skip_special_tokens)
        if clean_up_tokenization_spaces is None:
            clean_up_tokenization_spaces = self.clean_up_tokenization_spaces
        return _clean_up(text) if clean_up_tokenization_spaces else text

    def batch_decode(
        self,
        sequences: Iterable[Any],
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
    ) -> list[str]:
        return [
            self.decode(ids, skip_special_tokens, clean_up_tokenization_spaces) for ids in sequences
        ]
