"""Extractive question answering: a question to windows, and their logits to answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordpiece import _core, _tensors
from wordpiece._arguments import require_positive
from wordpiece._encoding import BatchEncoding

if TYPE_CHECKING:
    from wordpiece._tokenizer import Tokenizer


class Answer(NamedTuple):
    text: str  # context[start:end], which is empty for "no answer".
    start: int
    end: int
    start_logit: float
    end_logit: float
    probability: float


class Answers(NamedTuple):
    best: Answer
    ranked: list[Answer]
    no_answer_score: float  # Above a threshold, usually 0, a SQuAD 2.0 model abstains.


class Question(NamedTuple):
    tokenizer: Tokenizer
    text: str
    context: str
    lengths: tuple[int, int, int, int]  # Window, question, step and overlap.

    def for_core(self) -> _core._Question:
        inputs = _core.gather(((self.text, self.context),), False)
        return self.tokenizer._model.handle, inputs, *self.lengths


class QuestionWindows(BatchEncoding):
    """The model's inputs for one question, with a row for each window of the context."""

    _question: Question

    @staticmethod
    def _of(question: Question, framework: str) -> QuestionWindows:
        names = ("input_ids", "token_type_ids", "attention_mask")
        arrays = zip(names, _core.question_windows(question.for_core()), strict=True)
        wanted = question.tokenizer.model_input_names
        windows = QuestionWindows(
            {name: _tensors.from_array(rows, framework) for name, rows in arrays if name in wanted}
        )
        windows._question = question
        return windows

    def answers(
        self,
        start_logits: Any,
        end_logits: Any,
        *,
        n_best_size: int = 20,
        max_answer_length: int = 30,
        allow_no_answer: bool = False,
    ) -> Answers:
        """Ranks spans as run_squad.py does. Both logits have the shape [windows, length]."""
        require_positive(n_best_size=n_best_size, max_answer_length=max_answer_length)
        start, end = (_tensors.to_array(each, np.float32) for each in (start_logits, end_logits))
        if start.ndim != 2 or start.shape != end.shape:
            raise ValueError(
                f"both logits need the shape [windows, length], not {start.shape} and {end.shape}"
            )
        spans, no_answer_score = _core.question_answers(
            self._question.for_core(),
            np.ascontiguousarray((start, end)),
            len(start),
            n_best_size,
            max_answer_length,
            allow_no_answer,
        )
        ranked = [Answer(self._question.context[span[0] : span[1]], *span) for span in spans]
        return Answers(ranked[0], ranked, no_answer_score)
