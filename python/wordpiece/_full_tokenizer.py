"""The tokenizer of google-research/bert."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from wordpiece._model import Model, PathLike, Rules


class FullTokenizer:
    """Takes the place of tokenization.FullTokenizer. `vocab_file` may be a built-in name too."""

    def __init__(self, vocab_file: PathLike, do_lower_case: bool = True) -> None:
        self._model = Model.load(vocab_file, Rules("bert", bool(do_lower_case)))

    def __getstate__(self) -> dict[str, Any]:
        return self._model.state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._model = Model.of_state(state)

    @cached_property
    def vocab(self) -> dict[str, int]:
        return self._model.vocab()

    @cached_property
    def inv_vocab(self) -> dict[int, str]:
        return {number: token for token, number in self.vocab.items()}

    def tokenize(self, text: str | bytes) -> list[str]:
        if not isinstance(text, (str, bytes)):
            raise ValueError(f"expected a text (str or bytes), but got {type(text)}")
        return self._model.tokenize(text, add_special_tokens=False)

    def convert_tokens_to_ids(self, tokens: Iterable[str]) -> list[int]:
        """What is not in the vocabulary is a KeyError."""
        vocab = self.vocab
        return [vocab[token] for token in tokens]

    def convert_ids_to_tokens(self, ids: Iterable[int]) -> list[str]:
        inv_vocab = self.inv_vocab
        return [inv_vocab[number] for number in ids]
