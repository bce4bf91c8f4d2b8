"""The runnable pipeline's readers. Each gives the parts of a file, and then a part's elements."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.io.filesystems import FileSystems

from wordpiece.beam._converter import Placed
from wordpiece.beam._tables import table_rows
from wordpiece.beam._text_files import TextFile

_SPACE = re.compile(r"\s*")


def _is_document(file: TextFile) -> bool:
    """As against JSON Lines, which the `datasets` library also names *.json."""
    first = file.first_line
    return first[:1] == "[" or first == "{" or (file.has_suffix(".json") and first[-1:] != "}")


def _json_values(file: TextFile, decoder: json.JSONDecoder) -> Iterator[tuple[str, Any, str]]:
    """The place, value and text of each value at the top."""
    is_document = file.start is None and _is_document(file)
    for number, text in enumerate(["".join(file.lines())] if is_document else file.lines(), 1):
        end = 0
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            try:
                value, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                line = error.lineno if is_document else number
                column = error.colno if is_document else error.pos + 1
                raise ValueError(
                    f"{file.place(line)}, column {column}: this is not JSON: {error.msg}"
                ) from None
            yield file.path if is_document else file.place(number), value, text[start:end]


def _objects(place: str, items: Any, noun: str) -> Iterator[Placed]:
    if not isinstance(items, list):
        raise ValueError(f"{place}: expected objects, not {items!r:.200}")
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise ValueError(f"{place}, {noun} {number}: expected an object, not {item!r:.200}")
        yield Placed(f"{place}, {noun} {number}", item)


class Reader:
    def has_lines(self, file: TextFile) -> bool:
        """Whether each line stands alone, so that workers can share the file."""
        raise NotImplementedError

    def elements(self, file: TextFile) -> Iterator[Any]:
        raise NotImplementedError

    def parts(self, match: Any, encoding: str | None) -> list[TextFile]:
        file = TextFile.examine(match.path, encoding)
        if not file.first_line:
            logging.getLogger("wordpiece").warning("%s is empty", file.path)
        return file.parts(match.size_in_bytes) if self.has_lines(file) else [file]

    def read(self, pipeline: Any, pattern: str, encoding: str | None) -> Any:
        if not FileSystems.match([pattern], limits=[1])[0].metadata_list:  # Before the launch.
            raise FileNotFoundError(f"no file matches {pattern}")
        return (
            pipeline
            | fileio.MatchFiles(pattern, fileio.EmptyMatchTreatment.DISALLOW)
            | "Split" >> beam.FlatMap(self.parts, encoding).with_output_types(Any)
            | beam.Reshuffle()
            | "Read" >> beam.FlatMap(self.elements).with_output_types(Any)
        )


class Texts(Reader):
    def has_lines(self, file: TextFile) -> bool:
        return True

    def elements(self, file: TextFile) -> Iterator[str]:
        return (line.rstrip("\r\n") for line in file.lines() if line.strip())


class Paragraphs(Reader):
    def has_lines(self, file: TextFile) -> bool:
        return not _is_document(file)

    def elements(self, file: TextFile) -> Iterator[Placed]:
        for place, value, text in _json_values(file, json.JSONDecoder()):
            if not isinstance(value, dict):
                items = _objects(place, value, "item")
            elif "data" in value:
                items = _objects(place, value["data"], "item")
            else:
                items = iter([Placed(place, value)])
            for item in items:
                if "paragraphs" in item.value:
                    yield from _objects(item.place, item.value["paragraphs"], "paragraph")
                else:
                    yield Placed(place, text) if item.value is value else item


@dataclass
class Rows(Reader):
    columns: Sequence[str]

    def _is_table(self, file: TextFile) -> bool:
        if file.start is not None or not file.first_line:
            return False
        is_json = file.has_suffix(".json", ".jsonl") or file.first_line.startswith(("{", "["))
        return file.has_suffix(".csv", ".tsv") or not is_json

    def has_lines(self, file: TextFile) -> bool:
        return not self._is_table(file) and not _is_document(file)

    def elements(self, file: TextFile) -> Iterator[Placed]:
        if self._is_table(file):
            yield from table_rows(file, self.columns)
            return
        # A number that is a text keeps its spelling.
        for place, value, _ in _json_values(file, json.JSONDecoder(parse_float=str)):
            if isinstance(value, dict):
                yield Placed(place, value)
            else:
                yield from _objects(place, value, "row")
