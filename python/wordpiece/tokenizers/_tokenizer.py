"""The tokenizer, with the interface of tokenizers.Tokenizer."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from wordpiece import _added_tokens, _core
from wordpiece._added_tokens import Token, changing
from wordpiece._arguments import SIDES, Options, as_batch, choose
from wordpiece._hub import tokenizer_json
from wordpiece._model import PICKLE_FORMAT, Model, PathLike, Rules, check_pickle_format
from wordpiece._vocabulary import join_tokens, known_ids
from wordpiece.tokenizers._encoding import Batch, Encoding
from wordpiece.tokenizers._parts import AddedToken, Padding, Part, Truncation

_Description = dict[str, Any]  # A tokenizer.json. It is replaced, and never changed in place.

_OWN_ATTRIBUTES = ("_description", "_built", "_added", "_truncation", "_padding")


def _build(content: bytes, name: PathLike = "tokenizer.json") -> Model:
    return Model((os.fsencode(name), False, {"tokenizer.json": content}), Rules("huggingface"))


def _serialize(description: _Description, pretty: bool = False) -> str:
    layout: dict[str, Any] = {"indent": 2} if pretty else {"separators": (",", ":")}
    return json.dumps(description, ensure_ascii=False, **layout)


@lru_cache
def _options(truncation: Truncation | None, add_special_tokens: bool, threads: int) -> Options:
    cut = {} if truncation is None else truncation.as_options()
    return Options(add_special_tokens=add_special_tokens, threads=threads, **cut)


def _part(name: str) -> property:
    def read(self: Tokenizer) -> Part | None:
        settings = self._description.get(name)
        return settings and Part({key: settings[key] for key in settings.keys() - {"vocab"}})

    def replace(self: Tokenizer, part: Any) -> None:
        with changing:
            settings = None if part is None else json.loads(part.__getstate__())
            description = self._description | {name: settings}
            self._built = description, _build(_serialize(description).encode())
            self._description = description

    return property(read, None if name == "model" else replace)


class Tokenizer:
    """Load one with from_file, from_str or from_pretrained. Threads may share it."""

    model = _part("model")
    normalizer = _part("normalizer")
    pre_tokenizer = _part("pre_tokenizer")
    post_processor = _part("post_processor")
    decoder = _part("decoder")

    encode_special_tokens = False  # True splits a typed "[SEP]" like any other text.
    threads = 0  # For a batch. 0 is all the CPUs that the process may use.

    def __init__(self, model: object) -> None:
        raise TypeError("this Tokenizer is loaded, by from_file, from_str or from_pretrained")

    # ---- Loading and saving.

    def _load(self, content: bytes, name: PathLike = "tokenizer.json") -> Self:
        model = _build(content, name)
        description = model.config("tokenizer.json")
        try:
            truncation, padding = description.get("truncation"), description.get("padding")
            self._truncation = Truncation.of_json(truncation) if truncation else None
            self._padding = Padding.of_json(padding) if padding else None
        except (KeyError, TypeError) as error:
            raise ValueError(f"{name}: its truncation or padding is malformed: {error}") from None
        tokens = map(_added_tokens.AddedToken.of, description.get("added_tokens") or ())
        self._added = {
            token.content: {"id": _core.id_of_token(model.handle, token.content), **token._asdict()}
            for token in tokens
            if token.content
        }
        self._description: _Description = description | {"added_tokens": self._listed_tokens()}
        self._built = self._description, model
        return self

    @classmethod
    def from_buffer(cls, buffer: bytes) -> Self:
        return object.__new__(cls)._load(bytes(buffer))

    @classmethod
    def from_str(cls, json: str) -> Self:
        return cls.from_buffer(json.encode())

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        return object.__new__(cls)._load(Path(path).read_bytes(), path)

    @classmethod
    def from_pretrained(
        cls, identifier: PathLike, revision: str = "main", token: str | None = None
    ) -> Self:
        """The tokenizer.json of a model folder, or of a model on the Hugging Face hub."""
        content = tokenizer_json(os.fspath(identifier), revision, token)
        return object.__new__(cls)._load(content, identifier)

    def to_str(self, pretty: bool = False) -> str:
        settings = {
            "truncation": self._truncation and self._truncation.to_json(),
            "padding": self._padding and self._padding.to_json(),
        }
        return _serialize(self._description | settings, pretty)

    def save(self, path: PathLike, pretty: bool = True) -> None:
        Path(path).write_bytes(self.to_str(pretty).encode())

    def __getstate__(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in _OWN_ATTRIBUTES}
        return {"format_version": PICKLE_FORMAT, "json": self.to_str(), "attributes": own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state)
        vars(self._load(state["json"].encode())).update(state["attributes"])

    def _current_model(self) -> Model:
        """It is built anew only when needed, so that tokens can be added one by one."""
        description, model = self._built
        if description is not self._description:
            description = self._description
            model = _build(_serialize(description).encode())
            self._built = description, model
        return model.twin if self.encode_special_tokens else model

    # ---- Encoding.

    def encode(
        self,
        sequence: str | Sequence[str],
        pair: str | Sequence[str] | None = None,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
    ) -> Encoding:
        if is_pretokenized:
            sequence = as_batch("sequence", sequence, has_words=True)
            pair = None if pair is None else as_batch("pair", pair, has_words=True)
        elif not isinstance(sequence, str):
            raise TypeError(f"expected one text, but got {type(sequence)}")
        inputs = _core.gather((sequence,), is_pretokenized, None if pair is None else (pair,))
        return Encoding(self._encode(inputs, add_special_tokens), 0)

    def encode_batch(
        self, input: Iterable[Any], is_pretokenized: bool = False, add_special_tokens: bool = True
    ) -> list[Encoding]:
        """Each item is a text or a pair of texts, and with is_pretokenized a text is a list."""
        inputs = _core.gather(as_batch("input", input, is_pretokenized), is_pretokenized)
        batch = self._encode(inputs, add_special_tokens)
        return [Encoding(batch, row) for row in range(len(batch.ids))]

    encode_batch_fast = encode_batch  # Offsets cost nothing here until they are read.

    def _encode(self, inputs: _core._Inputs, add_special_tokens: bool) -> Batch:
        options = _options(self._truncation, add_special_tokens, self.threads)
        return Batch(self._current_model(), inputs, options, self._padding)

    def num_special_tokens_to_add(self, is_pair: bool) -> int:
        return self._built[1].template_lengths[bool(is_pair)]

    def enable_truncation(
        self,
        max_length: int,
        stride: int = 0,
        strategy: str = "longest_first",
        direction: str = "right",
    ) -> None:
        truncation = Truncation(max_length, stride, strategy, direction)
        _options(truncation, True, self.threads)  # A bad argument is refused now.
        room = max_length - self.num_special_tokens_to_add(False)
        if not 0 <= stride <= room:
            raise ValueError(
                f"max_length {max_length} leaves {room} tokens beside the special ones, so the "
                f"stride cannot be {stride}"
            )
        self._truncation = truncation

    def no_truncation(self) -> None:
        self._truncation = None

    @property
    def truncation(self) -> dict[str, Any] | None:
        return None if self._truncation is None else self._truncation._asdict()

    def enable_padding(
        self,
        direction: str = "right",
        pad_id: int = 0,
        pad_type_id: int = 0,
        pad_token: str = "[PAD]",
        length: int | None = None,
        pad_to_multiple_of: int | None = None,
    ) -> None:
        choose("direction", direction, SIDES)
        if min(pad_id, pad_type_id, length or 0, pad_to_multiple_of or 0) < 0:
            raise ValueError("the ids and lengths of padding cannot be negative")
        self._padding = Padding(
            length, pad_to_multiple_of, pad_id, pad_token, pad_type_id, direction
        )

    def no_padding(self) -> None:
        self._padding = None

    @property
    def padding(self) -> dict[str, Any] | None:
        return None if self._padding is None else self._padding._asdict()

    # ---- The vocabulary.

    def add_tokens(self, tokens: Iterable[Token]) -> int:
        """Makes each a token that is never split. Returns how many were not added before."""
        return self._add(tokens, special=False)

    def add_special_tokens(self, tokens: Iterable[Token]) -> int:
        """The same, for tokens that decoding can skip."""
        return self._add(tokens, special=True)

    def _add(self, tokens: Iterable[Any], special: bool) -> int:
        described = []
        for token in as_batch("tokens", tokens):
            if special and hasattr(token, "special"):
                token.special = True  # As in `tokenizers`. It decides the default of `normalized`.
            described.append(_added_tokens.AddedToken.of(token, special))
        count = 0
        with changing:
            last_added = self._description["added_tokens"][-1:]
            unused_id = max([self._built[1].size, *(entry["id"] + 1 for entry in last_added)])
            for token in described:
                known_id = self.token_to_id(token.content)
                entry = {"id": unused_id if known_id is None else known_id, **token._asdict()}
                if token.content and self._added.get(token.content) != entry:
                    self._added[token.content] = entry
                    unused_id += known_id is None
                    count += 1
            if count:
                self._description = self._description | {"added_tokens": self._listed_tokens()}
        return count

    def _listed_tokens(self) -> list[dict[str, Any]]:
        return sorted(self._added.values(), key=lambda entry: entry["id"])

    def get_added_tokens_decoder(self) -> dict[int, AddedToken]:
        return {
            entry["id"]: AddedToken(**{name: entry[name] for name in entry.keys() - {"id"}})
            for entry in self._description["added_tokens"]
        }

    def get_vocab(self, with_added_tokens: bool = True) -> dict[str, int]:
        added = self._description["added_tokens"] if with_added_tokens else ()
        return dict(self._description["model"]["vocab"]) | {e["content"]: e["id"] for e in added}

    def get_vocab_size(self, with_added_tokens: bool = True) -> int:
        vocab = self._description["model"]["vocab"]
        added = self._description["added_tokens"] if with_added_tokens else ()
        return len(vocab) + sum(entry["content"] not in vocab for entry in added)

    def token_to_id(self, token: str) -> int | None:
        entry = self._added.get(token)
        number: int | None = (
            entry["id"] if entry else self._description["model"]["vocab"].get(token)
        )
        return number

    def id_to_token(self, id: int) -> str | None:
        return _core.token_of_id(self._current_model().handle, id)

    # ---- Decoding.

    def decode(self, ids: Sequence[int], skip_special_tokens: bool = True) -> str:
        """Ids beyond the vocabulary are left out."""
        model, decoder = self._current_model(), self._description.get("decoder")
        known = known_ids(model, ids)
        prefix = self._description["model"].get("continuing_subword_prefix")
        if decoder == {"type": "WordPiece", "prefix": prefix, "cleanup": True}:
            return _core.decode(model.handle, known, skip_special_tokens)
        tokens = [model.tokens[number] for number in known]
        if skip_special_tokens:
            tokens = [token for token in tokens if not self._added.get(token, {}).get("special")]
        if decoder is None:
            return " ".join(tokens)
        if decoder.get("type") != "WordPiece":
            raise ValueError(
                f"the decoder is {decoder.get('type')}, but only WordPiece is supported"
            )
        return join_tokens(tokens, decoder["prefix"], decoder["cleanup"])

    def decode_batch(
        self, sequences: Iterable[Sequence[int]], skip_special_tokens: bool = True
    ) -> list[str]:
        return [self.decode(ids, skip_special_tokens) for ids in sequences]
