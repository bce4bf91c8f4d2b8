"""The tokenizer, with the interface of a fast tokenizer of transformers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from wordpiece import _arrow, _core, _tensors
from wordpiece._arguments import (
    SIDES,
    as_batch,
    choose,
    choose_padding,
    length_limit,
    pair_up,
    plan_call,
    require_positive,
    round_up,
)
from wordpiece._batches import Batching
from wordpiece._chunks import Chunking
from wordpiece._encoding import BatchEncoding, encode_to_tensors, first_row
from wordpiece._entities import Entity, find_entities
from wordpiece._model import PADDING, Model, PathLike, Rules
from wordpiece._pretrained import Pretrained
from wordpiece._qa import Question, QuestionWindows

Texts = str | bytes | Iterable[Any]

_WITHOUT_TYPE_IDS = ("distilbert", "mpnet")
_new_object = object.__new__


class Tokenizer(Pretrained, Chunking, Batching):
    """A WordPiece tokenizer. Threads may share one, and it survives fork and pickle.

    `vocab_file` is a built-in name, a vocab.txt, a tokenizer.json, a model folder, or a model id
    in the local Hugging Face cache. What is left at None comes from the model's files. With
    `threads` 0, batches use all the CPUs that the process may.
    """

    is_fast = True

    def __init__(
        self,
        vocab_file: PathLike = "bert-base-uncased",
        *,
        dialect: Literal["huggingface", "bert"] = "huggingface",
        do_lower_case: bool | None = None,
        strip_accents: bool | None = None,
        split_cjk: bool | None = None,
        split_special_tokens: bool | None = None,
        max_word_length: int | None = None,
        model_max_length: int | None = None,
        padding_side: str | None = None,
        truncation_side: str | None = None,
        threads: int = 0,
    ) -> None:
        require_positive(max_word_length=max_word_length, model_max_length=model_max_length)
        rules = Rules(
            dialect, do_lower_case, strip_accents, split_cjk, split_special_tokens, max_word_length
        )
        self._model = Model.load(vocab_file, rules)
        config = self._model.config("tokenizer_config.json")
        self.model_max_length = int(model_max_length or self._model.default_max_length)
        self.model_input_names: list[str] = config.get("model_input_names") or self._input_names()
        self.padding_side: str = padding_side or config.get("padding_side", "right")
        self.truncation_side: str = truncation_side or config.get("truncation_side", "right")
        # transformers reads a vocab.txt through its slow tokenizer, and keeps that one's default.
        self.clean_up_tokenization_spaces = bool(
            config.get("clean_up_tokenization_spaces", "vocab.txt" in self._model.contents)
        )
        self.name_or_path = os.fspath(vocab_file)
        self.threads = threads
        choose("padding_side", self.padding_side, SIDES)
        choose("truncation_side", self.truncation_side, SIDES)

    def _input_names(self) -> list[str]:
        config = self._model.config("config.json") | self._model.config("tokenizer_config.json")
        kind = config.get("tokenizer_class") or config.get("model_type")
        if str(kind).lower().startswith(_WITHOUT_TYPE_IDS):
            return ["input_ids", "attention_mask"]
        return ["input_ids", "token_type_ids", "attention_mask"]

    def __getstate__(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "_model"}
        return self._model.state() | {"attributes": dict(sorted(own.items()))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._model = Model.of_state(state)
        vars(self).update(state["attributes"])

    def __repr__(self) -> str:
        return f"Tokenizer({self.name_or_path!r}, dialect={self._model.rules.dialect!r})"

    @property
    def do_lower_case(self) -> bool:
        return self._model.do_lower_case

    def __call__(
        self,
        text: Texts,
        text_pair: Texts | None = None,
        *,
        add_special_tokens: bool = True,
        padding: bool | str = False,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_tensors: str | None = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
        split_special_tokens: bool | None = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Encodes a text, a pair, or a batch of either, as transformers does."""
        # A short text takes under a microsecond, so this calls as little Python as it can.
        model = self._model
        if split_special_tokens is not None and split_special_tokens != model.split_special_tokens:
            model = model.twin
        if return_token_type_ids is None:
            return_token_type_ids = "token_type_ids" in self.model_input_names
        if return_attention_mask is None:
            return_attention_mask = "attention_mask" in self.model_input_names
        options, names = plan_call(
            add_special_tokens,
            padding,
            truncation,
            max_length,
            stride,
            pad_to_multiple_of,
            padding_side or self.padding_side,
            self.truncation_side,
            return_token_type_ids,
            return_attention_mask,
            return_special_tokens_mask,
            return_offsets_mapping,
            return_length,
            return_overflowing_tokens,
            self.model_max_length,
            self.threads,
            model.special_ids[PADDING] >= 0,
        )
        if type(text) is list and text_pair is None and not is_split_into_words:
            inputs, is_batch = _core.gather(text, False), True
        else:
            items, second_items, is_batch = pair_up(text, text_pair, is_split_into_words)
            inputs = _core.gather(items, is_split_into_words, second_items)

        if return_tensors is not None:
            data = encode_to_tensors(model, inputs, options, names, return_tensors)
        else:
            data = _core.encode_to_lists(model.handle, inputs, options, names)
            if not is_batch and not return_overflowing_tokens:
                data = first_row(data)
        result: BatchEncoding = _new_object(BatchEncoding)
        result.data = data
        result._source = model, inputs, options
        return result

    def encode_arrow(
        self,
        text: Iterable[Any],
        text_pair: Iterable[Any] | None = None,
        *,
        add_special_tokens: bool = True,
        padding: bool | str = False,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
    ) -> Any:
        """The call for a batch, as a pyarrow.Table of list columns. A null gives a null row."""
        options, names = plan_call(
            add_special_tokens,
            padding,
            truncation,
            max_length,
            stride,
            pad_to_multiple_of,
            padding_side or self.padding_side,
            self.truncation_side,
            self._returns("token_type_ids", return_token_type_ids),
            self._returns("attention_mask", return_attention_mask),
            return_special_tokens_mask,
            return_offsets_mapping,
            return_length,
            return_overflowing_tokens,
            self.model_max_length,
            self.threads,
            self.pad_token_id is not None,
        )
        items = as_batch("text", text, is_split_into_words)
        seconds = (
            None if text_pair is None else as_batch("text_pair", text_pair, is_split_into_words)
        )
        null_inputs: list[int] = []
        inputs = _core.gather(items, is_split_into_words, seconds, null_inputs)
        arrays, row_starts = _core.encode_to_columns(self._model.handle, inputs, options, names)
        return _arrow.list_columns(arrays, row_starts, null_inputs)

    def _returns(self, name: str, asked: bool | None) -> bool:
        return name in self.model_input_names if asked is None else asked

    def encode_plus(
        self, text: Texts, text_pair: Texts | None = None, **options: Any
    ) -> BatchEncoding:
        """The call, for one text or pair and never a batch."""
        if not isinstance(text, (str, bytes)) and not options.get("is_split_into_words"):
            raise TypeError(f"expected one text, but got {type(text)}: for a batch, use the call")
        return self(text, text_pair, **options)

    def batch_encode_plus(
        self, batch_text_or_text_pairs: Iterable[Any], **options: Any
    ) -> BatchEncoding:
        return self(batch_text_or_text_pairs, **options)

    def encode(
        self,
        text: Texts,
        text_pair: Texts | None = None,
        add_special_tokens: bool = True,
        **options: Any,
    ) -> Any:
        """The input_ids of encode_plus."""
        if options or text_pair is not None or not isinstance(text, str):
            options["add_special_tokens"] = add_special_tokens
            return self.encode_plus(text, text_pair, **options).input_ids
        return _core.encode(self._model.handle, text, add_special_tokens)

    def tokenize(
        self,
        text: Texts,
        pair: Texts | None = None,
        add_special_tokens: bool = False,
        **options: Any,
    ) -> list[str]:
        if options or pair is not None or not isinstance(text, str):
            options["add_special_tokens"] = add_special_tokens
            return self.encode_plus(text, pair, **options).tokens()
        return self._model.tokenize(text, add_special_tokens)

    @overload
    def encode_flat(
        self,
        texts: Iterable[str | bytes],
        threads: int | None = None,
        *,
        return_offsets: Literal[False] = False,
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
    @overload
    def encode_flat(
        self,
        texts: Iterable[str | bytes],
        threads: int | None = None,
        *,
        return_offsets: Literal[True],
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int32]]: ...
    def encode_flat(
        self,
        texts: Iterable[str | bytes],
        threads: int | None = None,
        *,
        return_offsets: bool = False,
    ) -> tuple[NDArray[Any], ...]:
        """The fastest call: (ids, row_starts), with no special tokens, truncation or padding.

        Text i has ids[row_starts[i] : row_starts[i + 1]]. With return_offsets, a third array has
        each token's start and end in its own text, in code points.
        """
        return _core.encode_flat(
            self._model.handle,
            texts if type(texts) is list else as_batch("texts", texts),
            self.threads if threads is None else threads,
            return_offsets,
        )

    def encode_question(
        self,
        question: str,
        context: str,
        *,
        max_seq_length: int = 384,
        max_query_length: int | None = None,
        doc_stride: int | None = None,
        doc_overlap: int | None = None,
        return_tensors: str = "np",
    ) -> QuestionWindows:
        """The windows of `wordpiece squad` for one question. Their answers() reads the logits."""
        if not isinstance(context, str):  # Answers are cut out of it by code points.
            raise TypeError(f"the context must be a str, not {type(context)}")
        require_positive(
            max_seq_length=max_seq_length,
            max_query_length=max_query_length,
            doc_stride=doc_stride,
            doc_overlap=doc_overlap,
        )
        lengths = (max_seq_length, max_query_length or 0, doc_stride or 0, doc_overlap or 0)
        return QuestionWindows._of(Question(self, question, context, lengths), return_tensors)

    def entities(
        self, text: str | Sequence[str], logits: Any, tags: Sequence[str] = ()
    ) -> list[Entity] | list[list[Entity]]:
        """The entities of a text, or of each in a list, from logits of [texts, length, tags].

        As transformers' pipeline with aggregation_strategy="first". `tags` replace id2label.
        """
        if isinstance(text, str):
            return find_entities(self, [text], logits, tags)[0]
        return find_entities(self, text, logits, tags)

    def pad(
        self,
        encoded_inputs: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_attention_mask: bool | None = None,
        return_tensors: str | None = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Pads what was encoded earlier: one example, a batch, or a list of examples."""
        columns, framework = _as_columns(encoded_inputs)
        ids = columns["input_ids"]
        is_batch = not ids or isinstance(ids[0], (list, tuple))
        if not is_batch:
            columns = {name: [values] for name, values in columns.items()}
        lengths = [len(row) for row in columns["input_ids"]]
        strategy = choose_padding(padding, self.pad_token_id is not None)
        width = max(lengths, default=0) if strategy == "longest" else 0
        if strategy == "max_length":
            width = max_length = length_limit(max_length, self.model_max_length)
        if max_length is not None and max(lengths, default=0) > max_length:
            raise ValueError(
                f"row {lengths.index(max(lengths))} has {max(lengths)} tokens, more than the "
                f"max_length of {max_length}: encode with truncation=True"
            )
        width = round_up(width, pad_to_multiple_of)

        fillers = {"input_ids": self.pad_token_id, "token_type_ids": 0, "special_tokens_mask": 1}
        if self._returns("attention_mask", return_attention_mask):
            fillers["attention_mask"] = 0
            if "attention_mask" not in columns:
                columns["attention_mask"] = [[1] * length for length in lengths]
        on_left = choose("padding_side", padding_side or self.padding_side, SIDES)
        for name in fillers.keys() & columns.keys():
            pads = ([fillers[name]] * (width - length) for length in lengths)
            rows = zip(columns[name], pads, strict=True)
            columns[name] = [[*pad, *row] if on_left else [*row, *pad] for row, pad in rows]
        if not is_batch:
            columns = {name: rows[0] for name, rows in columns.items()}
        return BatchEncoding(columns).convert_to_tensors(return_tensors or framework)


def _as_columns(
    examples: Mapping[str, Any] | Sequence[Mapping[str, Any]],
) -> tuple[dict[str, Any], str | None]:
    """Lists by name, and the framework of the tensors that they were, if any."""
    if not isinstance(examples, Mapping):
        names = examples[0] if examples else ["input_ids"]
        examples = {name: [example[name] for example in examples] for name in names}
    if "input_ids" not in examples:
        raise ValueError(f"pad needs input_ids, but got only {list(examples)}")
    ids = examples["input_ids"]
    framework = _tensors.framework_of(ids[0] if isinstance(ids, (list, tuple)) and ids else ids)
    return {name: _tensors.to_lists(values) for name, values in examples.items()}, framework
