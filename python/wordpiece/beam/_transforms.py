# mypy: disallow-subclassing-any=False
from __future__ import annotations

import contextlib
import json
import logging
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.options.pipeline_options import TypeOptions
from apache_beam.utils.shared import Shared

from wordpiece import _core
from wordpiece._arguments import choose, require_positive
from wordpiece._model import Model, PathLike, Rules
from wordpiece._tokenizer import Tokenizer

_HUGGINGFACE_NAMES = {"bert": False, "huggingface": True}
_ALIGNS_BY_OFFSETS = {"reference": False, "offsets": True}
_FIRST_UNIQUE_ID = 1_000_000_000
_LARGEST = {int: 2**63 - 1, float: 3.4028235e38}  # A record holds int64 and float32.
_ROWS_A_BATCH = 1024
_PARAGRAPHS_A_BATCH = 64


@dataclass(frozen=True, slots=True)
class Placed:
    """An element from the runnable pipeline's readers, with its file and line for errors."""

    place: str
    value: Any


def _count(counts: Mapping[str, int]) -> None:
    for name, count in counts.items():
        if count:
            Metrics.counter("wordpiece", name).inc(count)


def _model_of(tokenizer: Tokenizer | PathLike) -> Model:
    """A name gets the command's dialect, which depends on the kind of file."""
    if isinstance(tokenizer, Tokenizer):
        return tokenizer._model
    return Model.load(tokenizer, Rules(dialect=None))


class _Converter(beam.DoFn):
    """The model's files travel with the pipeline, and each worker process loads them once.

    It yields its records in lists, which Beam takes apart only for a step that needs them singly.
    """

    def __init__(self, model: Model) -> None:
        self._state = model.state()
        self._shared = Shared()

    def setup(self) -> None:
        self._model: Model = self._shared.acquire(lambda: Model.of_state(self._state))

    def get_output_batch_type(self, input_element_type: Any) -> Any:
        return beam.typehints.List[bytes]

    def infer_output_type(self, input_type: Any) -> Any:
        return bytes


class _Singly(beam.DoFn):
    def __init__(self, converter: _Converter) -> None:
        self._converter = converter

    def setup(self) -> None:
        self._converter.setup()

    def process(self, element: Any) -> Iterator[bytes]:
        for records in self._converter.process(element):
            yield from records


def _convert(inputs: Any, converter: _Converter) -> Any:
    # This check wraps each DoFn in one that knows nothing of batches.
    is_checked = inputs.pipeline.options.view_as(TypeOptions).runtime_type_check
    step = _Singly(converter) if is_checked else converter
    return inputs | "Convert" >> beam.ParDo(step).with_output_types(bytes)


@dataclass(frozen=True)
class _Columns:
    """What to take from a row. A column is a name, or an index into a tuple."""

    texts: tuple[str | int, ...]
    labels: tuple[str | int, ...] = ()
    label_numbers: Mapping[str, int] | None = None
    label_type: type = int
    example_id: str | int | None = None

    def read(self, element: Any, counts: Counter[str]) -> tuple[Any, ...] | None:
        """(text, second text, labels, example id), or None for a row that is skipped."""
        if not isinstance(element, Placed):
            return self._read_row(element, counts)
        try:
            return self._read_row(element.value, counts)
        except ValueError as error:
            raise ValueError(f"{element.place}: {error}") from None

    def _read_row(self, row: Any, counts: Counter[str]) -> tuple[Any, ...] | None:
        labels = tuple(_cell(row, column) for column in self.labels)
        if any(map(_is_empty, labels)):
            counts["no_label"] += 1
            return None
        texts = tuple(_text(_cell(row, column)) for column in self.texts)
        counts["empty_text"] += any(map(_is_empty, texts))
        number = 0 if self.example_id is None else _number_example(_cell(row, self.example_id))
        numbered = tuple(map(self._number_label, labels)) or (0,)
        return texts[0], texts[1] if len(texts) > 1 else "", numbered, number

    def _number_label(self, label: Any) -> float:
        if self.label_numbers is not None:
            return choose("a label", str(label).strip(), self.label_numbers)
        try:
            number: float = self.label_type(_without_zero_decimals(label))
            fits = abs(number) <= _LARGEST[self.label_type]
            if fits and (isinstance(label, str) or number == label):
                return number
        except (ValueError, TypeError, OverflowError):
            pass
        raise ValueError(
            f"the label {label!r} is no {self.label_type.__name__} that a record can hold: "
            "pass labels or label_type"
        )


def _without_zero_decimals(cell: Any) -> Any:
    """pandas writes 1 as 1.0 in a column that has a gap."""
    return cell.strip().removesuffix(".0") if isinstance(cell, str) else cell


def _number_example(cell: Any) -> int:
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        if isinstance(cell, str) or int(cell) == cell:
            return int(_without_zero_decimals(cell))
    raise ValueError(f"the example id {cell!r:.200} is no whole number")


def _cell(row: Any, column: str | int) -> Any:
    if isinstance(row, (str, bytes)):  # An index would take one character of it.
        raise TypeError(f"expected a row, but got the text {row!r:.200}: use TextsToExamples")
    try:
        by_attribute = isinstance(column, str) and not isinstance(row, Mapping)
        return getattr(row, str(column)) if by_attribute else row[column]
    except (AttributeError, LookupError):
        raise ValueError(f"there is no column {column!r} in the row {row!r:.200}") from None


def _decode(text: bytes) -> str:
    """The library would drop the bytes that are not UTF-8, and so change words without a sign."""
    try:
        return text.decode()
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} of {text!r:.200} is not UTF-8") from None


def _is_empty(cell: object) -> bool:
    if isinstance(cell, (str, bytes)):
        return not cell or cell.isspace()
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _text(cell: Any) -> Any:
    if isinstance(cell, (str, bytes)):
        return cell if isinstance(cell, str) else _decode(cell)
    return "" if _is_empty(cell) else str(cell) if isinstance(cell, (int, float)) else cell


class _ConvertRows(_Converter):
    def __init__(
        self, model: Model, columns: _Columns, lengths: tuple[int, int], names: str
    ) -> None:
        super().__init__(model)
        self._columns = columns
        self._shape = (
            *lengths,
            len(columns.texts) == 2,
            max(len(columns.labels), 1),
            columns.label_type is float,
            choose("names", names, _HUGGINGFACE_NAMES),
        )
        _core.serialize_rows(model.handle, self._shape, [])  # Bad settings fail before the launch.

    @beam.DoFn.yields_batches  # type: ignore[untyped-decorator]
    def process(self, batch: list[Any]) -> Iterator[list[bytes]]:
        counts = Counter(examples=len(batch))
        rows = [row for each in batch if (row := self._columns.read(each, counts))]
        records, counts["truncated"] = _core.serialize_rows(self._model.handle, self._shape, rows)
        counts["records"] = len(records)
        _count(counts)
        if records:
            yield records


class RowsToExamples(beam.PTransform):
    """Table rows to the records of `wordpiece classify`.

    A row is a dict, a beam.Row or a tuple. No worker sees all rows, so nothing is inferred from
    them: labels are whole numbers, unless `labels` lists their names or `label_type` is float.
    With `doc_stride`, each window carries the number in the column `example_id`.
    """

    def __init__(
        self,
        tokenizer: Tokenizer | PathLike = "bert-base-uncased",
        *,
        text: str | int = "text",
        text_pair: str | int | None = None,
        label: str | int | Sequence[str | int] = (),
        labels: Sequence[object] | None = None,
        label_type: type = int,
        max_seq_length: int = 128,
        doc_stride: int | None = None,
        example_id: str | int | None = None,
        names: str = "bert",
    ) -> None:
        super().__init__()
        require_positive(max_seq_length=max_seq_length, doc_stride=doc_stride)
        if (doc_stride is None) != (example_id is None):
            raise ValueError("doc_stride and example_id need each other")
        if isinstance(labels, str):
            raise TypeError("labels takes a list of names, not one text")
        if labels is not None and label_type is not int:
            raise ValueError("labels numbers the names that it lists, so label_type must be int")
        label_columns = (label,) if isinstance(label, (str, int)) else tuple(label)
        if not label_columns and (labels is not None or label_type is not int):
            raise ValueError("pass label, the column that holds the labels: none is inferred")
        numbers = None if labels is None else {str(name): i for i, name in enumerate(labels)}
        if labels is not None and len(numbers or ()) != len(labels):
            raise ValueError("labels lists a name twice")
        columns = _Columns(
            (text,) if text_pair is None else (text, text_pair),
            label_columns,
            numbers,
            choose("label_type", label_type, {int: int, float: float}),
            example_id,
        )
        lengths = (max_seq_length, doc_stride or 0)
        self._convert = _ConvertRows(_model_of(tokenizer), columns, lengths, names)

    def expand(self, rows: Any) -> Any:
        batches = rows | beam.BatchElements(_ROWS_A_BATCH, _ROWS_A_BATCH)
        return _convert(batches, self._convert)


class TextsToExamples(beam.PTransform):
    """Texts (str or bytes) to the records that `wordpiece classify` makes of rows to predict."""

    def __init__(
        self,
        tokenizer: Tokenizer | PathLike = "bert-base-uncased",
        *,
        max_seq_length: int = 128,
        names: str = "bert",
    ) -> None:
        super().__init__()
        self._rows = RowsToExamples(tokenizer, text=0, max_seq_length=max_seq_length, names=names)

    def expand(self, texts: Any) -> Any:
        return texts | "AsRows" >> beam.Map(lambda text: (text,)) | self._rows


def _as_json(value: Any) -> Any:
    """For beam.Row, and the numpy arrays that pandas gives for lists."""
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a paragraph cannot hold {value!r:.200}")


def _json_of(paragraph: Any) -> bytes:
    if isinstance(paragraph, bytes):
        _decode(paragraph)
        return paragraph
    if not isinstance(paragraph, str):
        fields = paragraph._asdict() if hasattr(paragraph, "_asdict") else paragraph
        paragraph = json.dumps(fields, default=_as_json)
    return str.encode(paragraph)


def _deal(element: Any, lanes: int) -> tuple[int, tuple[str, bytes]]:
    """The lane, then the element's place if it has one, and its JSON."""
    place, paragraph = (
        (element.place, element.value) if isinstance(element, Placed) else ("", element)
    )
    encoded = _json_of(paragraph)
    return zlib.crc32(encoded) % lanes, (place, encoded)


class _ConvertLane(_Converter):
    def __init__(self, model: Model, recipe: _core._Recipe, ids_per_lane: int) -> None:
        super().__init__(model)
        self._recipe = recipe
        self._ids_per_lane = ids_per_lane
        _core.new_squad_serializer(model.handle, recipe)  # Bad settings fail before the launch.

    def setup(self) -> None:
        super().setup()
        self._serializer = _core.new_squad_serializer(self._model.handle, self._recipe)

    def _blame(self, batch: list[tuple[str, bytes]]) -> None:
        """A place in a batch would tell the user nothing, so this finds the element at fault."""
        for place, element in batch:
            try:
                _core.serialize_squad(self._serializer, element, 0)
            except ValueError as error:
                where = f"{place}: " if place else ""
                raise ValueError(f"{where}in the element {element!r:.200}: {error}") from None

    @beam.DoFn.yields_batches  # type: ignore[untyped-decorator]
    def process(self, group: tuple[int, Iterable[tuple[str, bytes]]]) -> Iterator[list[bytes]]:
        lane, paragraphs = group[0], iter(group[1])
        next_id = _FIRST_UNIQUE_ID + lane * self._ids_per_lane
        end = next_id + self._ids_per_lane
        while batch := list(islice(paragraphs, _PARAGRAPHS_A_BATCH)):
            joined = b"\n".join(text for _, text in batch)
            try:
                converted = _core.serialize_squad(self._serializer, joined, next_id)
            except ValueError:
                self._blame(batch)
                raise
            records, report, counts = converted
            next_id += len(records)
            if next_id > end:
                raise ValueError(
                    f"a lane has over {self._ids_per_lane} records: raise ids_per_lane"
                )
            for line in filter(None, report.split("\n")):
                logging.getLogger("wordpiece").warning("%s", line)
            _count(dict(counts, records=len(records)))
            if records:
                yield records


class SquadToExamples(beam.PTransform):
    """SQuAD's paragraphs or flat rows, as dicts or as JSON, to the records of `wordpiece squad`.

    Paragraphs are grouped into lanes, and each lane has its own range of unique_ids. A runner
    keeps the output of one attempt at a group, so no id repeats, whatever is retried. By default
    the ids fit in the int32 that BERT's trainers cast them to.
    """

    def __init__(
        self,
        tokenizer: Tokenizer | PathLike = "bert-base-uncased",
        *,
        is_training: bool = True,
        max_seq_length: int = 384,
        doc_stride: int = 128,
        max_query_length: int = 64,
        align: str = "reference",
        version_2_with_negative: bool = True,
        names: str = "bert",
        lanes: int = 256,
        ids_per_lane: int | None = None,
    ) -> None:
        super().__init__()
        require_positive(
            max_seq_length=max_seq_length,
            doc_stride=doc_stride,
            max_query_length=max_query_length,
            lanes=lanes,
            ids_per_lane=ids_per_lane,
        )
        recipe = (
            max_seq_length,
            max_query_length,
            doc_stride,
            is_training,
            choose("align", align, _ALIGNS_BY_OFFSETS),
            version_2_with_negative,
            choose("names", names, _HUGGINGFACE_NAMES),
        )
        self._lanes = lanes
        ids_per_lane = ids_per_lane or (2**31 - _FIRST_UNIQUE_ID) // lanes
        if not ids_per_lane or _FIRST_UNIQUE_ID + lanes * ids_per_lane > _LARGEST[int]:
            raise ValueError("lanes or ids_per_lane is too large for unique_ids")
        self._convert = _ConvertLane(_model_of(tokenizer), recipe, ids_per_lane)

    def expand(self, paragraphs: Any) -> Any:
        lanes = (
            paragraphs
            | "OneWindow" >> beam.WindowInto(beam.window.GlobalWindows())
            | "Deal" >> beam.Map(_deal, self._lanes)
            | beam.GroupByKey()
        )
        return _convert(lanes, self._convert)
