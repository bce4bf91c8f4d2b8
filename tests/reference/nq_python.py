"""Natural Questions to BERT-joint's features in plain Python, on BERT's own tokenizer.

It is the oracle in tests/outside. It works on strings and character offsets, as BERT-joint does,
so it shares no method with the C code.
"""

from __future__ import annotations

import bisect
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reference import reference_module

Example = dict[str, Any]
Features = dict[str, Any]

CONTEXT_TYPES = {
    "<P>": "Paragraph",
    "<Table>": "Table",
    "<Ul>": "List",
    "<Ol>": "List",
    "<Dl>": "List",
}
UNKNOWN, YES, NO, SHORT, LONG = range(5)


@dataclass(frozen=True)
class Settings:
    is_training: bool = True
    max_seq_length: int = 384
    doc_stride: int = 128
    max_query_length: int = 64
    max_contexts: int = 48
    max_position: int = 50
    skip_nested_contexts: bool = True
    include_unknowns: int = -1  # None or all: a share in between would need the same draws.

    def flags(self) -> list[str]:
        return [f"--{name}={value}" for name, value in vars(self).items() if name != "is_training"]


def load_tokenizer(folder: Path) -> Any:
    """BERT's FullTokenizer on BERT-joint's vocabulary, which it writes to the folder."""
    uncased = Path(__file__).resolve().parents[2] / "vocab/bert-base-uncased.txt"
    tokens = uncased.read_text("utf-8").split("\n")
    tokens[104:313] = [
        *("[Q]", "[YES]", "[NO]", "[NoLongAnswer]", "[NoShortAnswer]"),
        *(f"[{name}={n}]" for name in ("Paragraph", "Table", "List") for n in range(1, 51)),
        *(f"[ContextId={n}]" for n in range(-1, 51)),
        *("[SA]", "[/SA]"),
    ]
    path = folder / "vocab-nq.txt"
    path.write_text("\n".join(tokens), "utf-8")
    return reference_module("tokenization").FullTokenizer(str(path), do_lower_case=True)


def tokens_of(example: Example) -> list[tuple[str, bool]]:
    """Each token, and whether it is HTML."""
    if "document_text" in example:
        return [(token, "<" in token) for token in example["document_text"].split(" ")]
    return [
        (each["token"].replace(" ", ""), each["html_token"]) for each in example["document_tokens"]
    ]


@dataclass
class Document:
    text: str
    token_map: list[int]  # For each word.
    spans: dict[int, dict[int, tuple[int, int]]]  # By candidate and token, in characters.


def make_document(example: Example, settings: Settings) -> Document:
    tokens = tokens_of(example)
    parts = ["[ContextId=-1]", "[NoLongAnswer]"]
    document = Document("", [-1, -1], {})
    length = len(" ".join(parts))
    counts: Counter[str] = Counter()
    for number, candidate in enumerate(example["long_answer_candidates"]):
        if len(document.spans) == max(1, settings.max_contexts - 1):
            break
        if settings.skip_nested_contexts and not candidate["top_level"]:
            continue
        kept = [
            i for i in range(candidate["start_token"], candidate["end_token"]) if not tokens[i][1]
        ]
        if not any(tokens[i][0].strip() for i in kept):
            continue
        kind = CONTEXT_TYPES.get(tokens[candidate["start_token"]][0], "Other")
        counts[kind] = min(counts[kind] + 1, settings.max_position)
        parts.append(f"[ContextId={number}] [{kind}={counts[kind]}]")
        length += 1 + len(parts[-1])
        document.token_map += [-1, -1, *kept]
        spans = document.spans[number] = {}
        for i in kept:
            parts.append(tokens[i][0])
            spans[i] = (length + 1, length + 1 + len(parts[-1]))
            length = spans[i][1]
    document.text = " ".join(parts)
    return document


def find_answer(example: Example, document: Document) -> tuple[int, int, int]:
    """The answer's type, and its start and end in characters."""
    annotations = [
        a for a in example.get("annotations", []) if a["long_answer"]["start_token"] >= 0
    ]
    annotations.sort(key=lambda a: (not a["short_answers"], a["long_answer"]["candidate_index"]))
    if not annotations:
        return UNKNOWN, 0, 1
    chosen = annotations[0]
    extents = chosen["short_answers"] or [chosen["long_answer"]]
    start, end = extents[0]["start_token"], extents[-1]["end_token"]
    kind = (
        SHORT
        if chosen["short_answers"]
        else {"YES": YES, "NO": NO}.get(chosen["yes_no_answer"], LONG)
    )
    own = chosen["long_answer"]["candidate_index"]
    for number in sorted(document.spans, key=lambda number: number != own):
        candidate = example["long_answer_candidates"][number]
        if candidate["start_token"] <= start and end <= candidate["end_token"]:
            inside = [span for i, span in document.spans[number].items() if start <= i < end]
            return (kind, inside[0][0], inside[-1][1]) if inside else (UNKNOWN, 0, 1)
    return UNKNOWN, 0, 1


def word_ids(tokenizer: Any, word: str) -> list[int]:
    if len(word) > 1 and word[0] == "[" and word[-1] == "]":
        return [tokenizer.vocab.get(word, tokenizer.vocab["[UNK]"])]
    return list(tokenizer.convert_tokens_to_ids(tokenizer.tokenize(word)))


def convert(example: Example, tokenizer: Any, settings: Settings) -> Iterator[Features]:
    document = make_document(example, settings)
    words = list(re.finditer("[^ \t\r\n\u202f]+", document.text))
    pieces: list[int] = []
    owners: list[int] = []  # The word of each piece.
    for index, word in enumerate(words):
        ids = word_ids(tokenizer, word[0])
        pieces += ids
        owners += [index] * len(ids)

    kind, start, end = find_answer(example, document) if settings.is_training else (UNKNOWN, 0, 1)
    word_starts = [word.start() for word in words]
    first_word, last_word = (bisect.bisect(word_starts, at) - 1 for at in (start, end - 1))
    covered = " ".join(word[0] for word in words[first_word : last_word + 1])
    if " ".join(document.text[start:end].split()) not in covered:
        return
    first, last = bisect.bisect_left(owners, first_word), bisect.bisect(owners, last_word) - 1

    asked = ["[Q]", *example["question_text"].split(" ")]
    query = [piece for word in asked for piece in word_ids(tokenizer, word)]
    head = [
        tokenizer.vocab["[CLS]"],
        *query[-settings.max_query_length :],
        tokenizer.vocab["[SEP]"],
    ]
    room = settings.max_seq_length - len(head) - 1
    for index, at in enumerate(range(0, len(pieces), min(room, settings.doc_stride))):
        window = pieces[at : at + room]
        padding = room - len(window)
        holds_answer = kind != UNKNOWN and at <= first <= last < at + room
        if holds_answer or not settings.is_training or settings.include_unknowns == 1:
            features: Features = {
                "unique_ids": int(example["example_id"]) + index,
                "input_ids": [*head, *window, tokenizer.vocab["[SEP]"], *[0] * padding],
                "input_mask": [1] * (settings.max_seq_length - padding) + [0] * padding,
                "segment_ids": [0] * len(head) + [1] * (len(window) + 1) + [0] * padding,
            }
            if settings.is_training:
                features["start_positions"] = first - at + len(head) if holds_answer else 0
                features["end_positions"] = last - at + len(head) if holds_answer else 0
                features["answer_types"] = kind if holds_answer else UNKNOWN
            else:
                mapped = [document.token_map[word] for word in owners[at : at + room]]
                features["token_map"] = [-1] * len(head) + mapped + [-1] * (padding + 1)
            yield features
        if at + room >= len(pieces):
            return
