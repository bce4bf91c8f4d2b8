"""A loaded tokenizer, with the files that it came from."""

from __future__ import annotations

import json
import os
import warnings
from functools import cached_property
from typing import Any, NamedTuple

from wordpiece import _core
from wordpiece._arguments import DIALECTS, NO_LIMIT, choose

PathLike = str | os.PathLike[str]

ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")

_LISTS_OF_SPECIAL_TOKENS = (
    "additional_special_tokens",
    "extra_special_tokens",
    "model_specific_special_tokens",
)
_BUILT_IN_MAX_LENGTH = 512
PICKLE_FORMAT = 1
PADDING = 3  # In Model.special_ids.


def check_pickle_format(state: dict[str, Any]) -> None:
    if state["format_version"] > PICKLE_FORMAT:
        raise ValueError(
            f"this tokenizer was pickled in format {state['format_version']}, "
            f"which needs a later wordpiece than {_core.VERSION}"
        )


class Rules(NamedTuple):
    """How text is split. None leaves the choice to the model's files."""

    dialect: str | None
    do_lower_case: bool | None = None
    strip_accents: bool | None = None
    split_cjk: bool | None = None
    split_special_tokens: bool | None = None
    max_word_length: int | None = None


class Model:
    def __init__(self, files: _core._Files, rules: Rules) -> None:
        self.name, self.is_folder, self.contents = self.files = files
        self.rules = rules
        self.handle = _core.build_model(
            files,
            choose("dialect", rules.dialect, DIALECTS),
            rules.do_lower_case,
            rules.strip_accents,
            rules.split_cjk,
            rules.split_special_tokens,
            rules.max_word_length or 0,
        )
        (
            self.size,
            self.special_ids,  # Unknown, [CLS], [SEP], padding and mask. -1 if there is none.
            self.template_lengths,  # For one text, and for a pair.
            self.do_lower_case,
            self.strip_accents,
            self.split_cjk,
            self.split_special_tokens,
            self.warning,
        ) = _core.describe(self.handle)

    @staticmethod
    def load(name: PathLike, rules: Rules) -> Model:
        model = Model(_core.find_files(os.fsencode(name)), rules)
        if model.warning is not None:
            warnings.warn(model.warning, stacklevel=3)
        return model

    def state(self) -> dict[str, Any]:
        """For a pickle: plain values that every later release reads, in a fixed order."""
        return {
            "format_version": PICKLE_FORMAT,
            "name": self.name,
            "is_folder": self.is_folder,
            "files": self.contents,
            "rules": self.rules._asdict(),
        }

    @staticmethod
    def of_state(state: dict[str, Any]) -> Model:
        check_pickle_format(state)
        files, rules = (state["name"], state["is_folder"], state["files"]), Rules(**state["rules"])
        try:
            return Model(files, rules)
        except ValueError:  # Before 0.3.0, a lone vocab.txt with marks loaded, and stripped them.
            return Model(files, rules._replace(strip_accents=True))

    def config(self, file_name: str) -> dict[str, Any]:
        """One of the model's JSON files, or nothing if it has none."""
        content = json.loads(self.contents.get(file_name, b"{}"))
        return content if isinstance(content, dict) else {}

    @cached_property
    def default_max_length(self) -> int:
        """The model_max_length that transformers would give."""
        config = self.config("tokenizer_config.json")
        stated = config.get("model_max_length") or config.get("max_len")  # Its name in old files.
        return int(stated or (NO_LIMIT if self.contents else _BUILT_IN_MAX_LENGTH))

    def true_limit(self, model_max_length: int) -> int:
        """The most tokens that the model reads, or the model_max_length of a caller, if less."""
        stated = _core.max_length(self.handle) if self.contents else 0
        if stated and model_max_length == self.default_max_length:
            return stated
        return min(stated or NO_LIMIT, model_max_length)

    @cached_property
    def special_tokens_config(self) -> dict[str, Any]:
        """What the files say of special tokens. A list of added tokens makes the map a leftover."""
        config = self.config("tokenizer_config.json")
        if "added_tokens_decoder" in config:
            return config
        return config | self.config("special_tokens_map.json")

    @cached_property
    def extra_tokens(self) -> list[Any]:
        """The special tokens without a role in BERT, each a str or its description."""
        tokens: list[Any] = []
        for key in _LISTS_OF_SPECIAL_TOKENS:
            listed = self.special_tokens_config.get(key) or ()
            tokens += listed.values() if isinstance(listed, dict) else listed
        return tokens

    @cached_property
    def named_tokens(self) -> list[Any]:
        """All the special tokens that the files name, each a str or its description."""
        named = (self.special_tokens_config.get(role) for role in ROLES)
        return [*filter(None, named), *self.extra_tokens]

    @cached_property
    def prefix(self) -> str:
        """What marks a piece that continues a word."""
        described = self.config("tokenizer.json").get("model", {})
        return str(described.get("continuing_subword_prefix", "##"))

    @cached_property
    def tokens(self) -> list[str]:
        return _core.all_tokens(self.handle)

    @cached_property
    def vocab_size(self) -> int:
        """Without added tokens."""
        return _core.vocab_text(self.handle).count(b"\n")

    @cached_property
    def twin(self) -> Model:
        """The same, but for split_special_tokens."""
        rules = self.rules._replace(split_special_tokens=not self.split_special_tokens)
        return Model(self.files, rules)

    def vocab(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    def tokenize(self, text: str | bytes, add_special_tokens: bool) -> list[str]:
        tokens = self.tokens
        return [tokens[number] for number in _core.encode(self.handle, text, add_special_tokens)]
