"""A pipeline's elements to records: the command converts each batch of them, as JSON Lines."""

from __future__ import annotations

import hashlib
import json
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import apache_beam as beam

from wordpiece._arguments import require_positive
from wordpiece._model import PathLike
from wordpiece._tokenizer import Tokenizer
from wordpiece.beam._command import Command, Converter, Manifest, Result, require_alike

BYTES_A_BATCH = 2 << 20
_PARAGRAPHS_A_BATCH = 4096
_FIRST_UNIQUE_ID = 1_000_000_000

_Column = str | int
_Model = Tokenizer | PathLike | None


def _plain(value: Any) -> Any:
    """For what json cannot spell. The command refuses an object, but only in a column it uses."""
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return {"not UTF-8": repr(value[:50])}
    if isinstance(value, (set, frozenset)):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "_asdict"):
        return value._asdict()
    return value.tolist() if hasattr(value, "tolist") else {"type": type(value).__name__}


def json_line(row: Any) -> bytes:
    return json.dumps(row, ensure_ascii=False, default=_plain).encode(errors="backslashreplace")


def run_on_lines(
    command: Command, input_flag: str | None, lines: Sequence[bytes], **numbering: Any
) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "elements.jsonl")
        path.write_bytes(b"\n".join(lines))

        def reword(message: str) -> str:
            """A place in a batch would tell the user nothing."""
            if place := re.search(r"\bline (\d+)(, column \d+)?", message):
                element = b"".join(lines[int(place[1]) - 1 :][:1]).decode(errors="replace")
                message = message.replace(place[0], f"the element {element:.200}", 1)
            return message.replace(f"{path}, ", "").replace(str(path), "a batch of elements")

        try:
            yield from command.run(input_flag, [str(path)], reword=reword, **numbering)
        except ValueError as error:
            raise ValueError(reword(str(error))) from None


class _Batches:
    """Each batch must come out as a sample row does, since none sees what the others hold."""

    def __init__(self, command: Command, input_flag: str, sample: Any) -> None:
        self._command, self._input_flag = command, input_flag
        *_, manifest = run_on_lines(command, input_flag, [json_line(sample)])  # Before the launch.
        assert isinstance(manifest, dict)
        self.expected: Manifest = manifest

    def convert(self, lines: Sequence[bytes], **numbering: Any) -> Iterator[Result]:
        for result in run_on_lines(self._command, self._input_flag, lines, **numbering):
            if isinstance(result, dict):
                if "labels" in result and not result["records"]:  # No label has shown its kind.
                    result.update((k, self.expected[k]) for k in ("labels", "features"))
                require_alike(self.expected, result)
            yield result


def _as_dict(row: Any, by_place: bool = False) -> Mapping[Any, Any]:
    if isinstance(row, (str, bytes)):
        raise TypeError(f"expected a row, but got the text {row!r:.200}: use TextsToExamples")
    if isinstance(row, Mapping):
        return row
    if by_place:
        return dict(enumerate(row))
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    return dict(enumerate(row)) if isinstance(row, (tuple, list)) else vars(row)


def _with_id(element: Any, column: _Column | None, by_place: bool) -> tuple[int, bytes]:
    row = _as_dict(element, by_place)
    given = -1 if column is None else row.get(column)
    if not re.fullmatch(r"-?\d{1,18}", str(given)):
        raise ValueError(f"the id in the column {column!r} is no whole number: {row!r:.200}")
    return int(str(given)), json_line(row)


class _TableToExamples(Converter):
    def __init__(
        self,
        command: str,
        tokenizer: _Model,
        sample: dict[_Column | None, Any],
        id_column: _Column | None,
        is_labelled: bool,
        flags: dict[str, Any],
    ) -> None:
        super().__init__()
        if isinstance(flags.get("labels"), str):
            raise TypeError("labels takes a list of names, not one text")
        keep = flags.get("keep") or []
        kept = dict.fromkeys(keep.split(",") if isinstance(keep, str) else keep, "")
        row = {column: cell for column, cell in (kept | sample).items() if column is not None}
        if id_column is None and not kept and (not is_labelled or flags.get("doc_stride")):
            name = "sentence_id" if command == "tag" else "example_id"
            raise ValueError(f"the records come in no set order, so name their ids: {name} or keep")
        # As training data, a batch would have to show several classes.
        input_flag = "eval_file" if is_labelled else "predict_file"
        self._batches = _Batches(Command(command, tokenizer, flags), input_flag, row)
        self._id_column = id_column
        self._by_place = all(isinstance(column, int) for column in row)

    def expand(self, rows: Any) -> Any:
        batches = self._batches

        def convert(batch: list[tuple[int, bytes]]) -> Iterator[Result]:
            ids, lines = zip(*batch, strict=True)
            return batches.convert(lines, row_ids=ids)

        spelled = rows | "Spell" >> beam.Map(_with_id, self._id_column, self._by_place)
        size = BYTES_A_BATCH
        gather = beam.BatchElements(size, size, element_size_fn=lambda row: len(row[1]))
        return self.convert(spelled | gather, convert)


class RowsToExamples(_TableToExamples):
    """Table rows to the records of `wordpiece classify`, whose flags it takes.

    A row is a dict, a beam.Row or a tuple. Labels are whole numbers, unless `labels` lists their
    names or `label_type` is float. Rows to predict take `label=None`. They and the windows of
    `doc_stride` carry the number in the column `example_id`.
    """

    def __init__(
        self,
        tokenizer: _Model = None,
        *,
        text: _Column = "text",
        text_pair: _Column | None = None,
        label: _Column | Sequence[_Column] | None = "label",
        labels: Sequence[object] | None = None,
        label_type: type | str | None = None,
        example_id: _Column | None = None,
        **flags: Any,
    ) -> None:
        if flags.get("multi_label") and not labels:
            raise ValueError("multi_label needs labels, to list the classes")
        columns = [label] if label is None or isinstance(label, (str, int)) else label
        sample = {text: "a", text_pair: "a"} | dict.fromkeys(columns, labels[0] if labels else 0)
        flags |= {"text": text, "text_pair": text_pair, "label": label, "labels": labels}
        flags["label_type"] = {int: "class", float: "float"}.get(label_type, label_type)  # type: ignore[arg-type]
        super().__init__("classify", tokenizer, sample, example_id, label is not None, flags)
        if example_id is not None and "example_id" not in self._batches.expected["features"]:
            raise ValueError("only windows and rows to predict have an example_id: pass keep")


def _text_as_row(element: Any) -> dict[str, Any]:
    if isinstance(element, (str, bytes)):
        encoded = element.encode(errors="replace") if isinstance(element, str) else element
        return {"id": int.from_bytes(hashlib.sha256(encoded).digest()[:7]), "text": element}
    return dict(zip(("id", "text"), element, strict=True))


class TextsToExamples(RowsToExamples):
    """Texts (str or bytes) to the records that `wordpiece classify` makes of rows to predict.

    An element may be a pair of an id and a text. A text alone gets its hash for an id.
    """

    def __init__(self, tokenizer: _Model = None, **flags: Any) -> None:
        super().__init__(tokenizer, label=None, example_id="id", **flags)

    def expand(self, texts: Any) -> Any:
        return super().expand(texts | "AsRows" >> beam.Map(_text_as_row))


class TagsToExamples(_TableToExamples):
    """Rows of `tokens` and `tags`, or of `text` and `spans`, to the records of `wordpiece tag`.

    A row is a dict, a beam.Row or a tuple. Tags are whole numbers unless `labels` lists their
    names. `sentence_id` is -1 unless it names a column of numbers. Rows to predict take
    `tags=None`, or `text` without `spans`.
    """

    def __init__(
        self,
        tokenizer: _Model = None,
        *,
        tokens: _Column = "tokens",
        tags: _Column | None = "ner_tags",
        text: _Column | None = None,
        spans: _Column | None = None,
        labels: Sequence[str] = (),
        sentence_id: _Column | None = None,
        **flags: Any,
    ) -> None:
        if spans is not None and (text is None or not labels):
            raise ValueError("spans needs text, and labels to list the tags, such as O and B-PER")
        sample: dict[_Column | None, Any]
        if text is None:
            sample = {tokens: ["a"], tags: [labels[0] if labels else 0]}
            flags |= {"tokens": tokens, "tags": tags}
        else:
            sample = {text: "a", spans: []}
            flags |= {"text": text, "spans": spans}
        flags["labels"] = labels or None
        super().__init__("tag", tokenizer, sample, sentence_id, None not in sample, flags)


def _deal(paragraph: Any, lanes: int) -> tuple[int, bytes]:
    if isinstance(paragraph, (str, bytes)):
        line = (paragraph.encode() if isinstance(paragraph, str) else paragraph).replace(
            b"\n", b" "
        )
    else:
        line = json_line(_as_dict(paragraph))
    return zlib.crc32(line) % lanes, line


class SquadToExamples(Converter):
    """SQuAD's paragraphs or flat rows, as dicts or as JSON, to the records of `wordpiece squad`.

    Paragraphs are grouped into lanes, and each lane has its own range of unique_ids. A runner
    keeps the output of one attempt at a group, so no id repeats, whatever is retried. By default
    the ids fit in the int32 that BERT's trainers cast them to.
    """

    def __init__(
        self,
        tokenizer: _Model = None,
        *,
        is_training: bool = True,
        lanes: int = 256,
        ids_per_lane: int | None = None,
        **flags: Any,
    ) -> None:
        super().__init__()
        require_positive(lanes=lanes, ids_per_lane=ids_per_lane)
        self._lanes = lanes
        self._ids_per_lane = ids_per_lane or (2**31 - _FIRST_UNIQUE_ID) // lanes
        if not 0 < lanes * self._ids_per_lane < 2**63 - _FIRST_UNIQUE_ID:
            raise ValueError("lanes or ids_per_lane is too large for unique_ids")
        question = {"id": "0", "question": "a", "answers": [{"text": "a", "answer_start": 0}]}
        self._batches = _Batches(
            Command("squad", tokenizer, flags),
            "train_file" if is_training else "predict_file",
            {"context": "a", "qas": [question]},
        )

    def expand(self, paragraphs: Any) -> Any:
        batches, room = self._batches, self._ids_per_lane

        def convert(group: tuple[int, Iterable[bytes]]) -> Iterator[Result]:
            lane, lines, used = group[0], iter(group[1]), 0
            while batch := list(islice(lines, _PARAGRAPHS_A_BATCH)):
                for result in batches.convert(batch, first_number=lane * room + used):
                    used += len(result) if isinstance(result, list) else 0
                    if used > room:
                        raise ValueError(f"a lane has over {room} records: raise ids_per_lane")
                    yield result

        lanes = (
            paragraphs
            | "OneWindow" >> beam.WindowInto(beam.window.GlobalWindows())
            | "Deal" >> beam.Map(_deal, self._lanes)
            | beam.GroupByKey()
        )
        return self.convert(lanes, convert)
