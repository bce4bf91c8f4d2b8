"""The runnable pipeline's readers. The layout is told by the name, which may end in .gz too.

Files of lines are split between workers. Any other file is read by one worker.
"""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

_BOM = b"\xef\xbb\xbf"
_LONGEST_FIELD = 256 << 20


def _has_suffix(pattern: str, *suffixes: str) -> bool:
    return pattern.lower().removesuffix(".gz").endswith(suffixes)


def _without_bom(line: bytes) -> bytes:
    return line.removeprefix(_BOM)


def _checked(line: bytes) -> bytes:
    """The library would drop the bytes that are not UTF-8, and so change words without a sign."""
    try:
        line.decode()
    except UnicodeDecodeError:
        raise ValueError(f"the line {line!r:.200} is not UTF-8") from None
    return _without_bom(line)


def read_lines(pipeline: Any, pattern: str) -> Any:
    """As bytes, and without the blank ones."""
    lines = pipeline | beam.io.ReadFromText(pattern, coder=beam.coders.BytesCoder())
    return lines | beam.Map(_checked) | beam.Filter(bytes.strip)


def _whole_files(pipeline: Any, pattern: str) -> Any:
    if not FileSystems.match([pattern], limits=[1])[0].metadata_list:  # Before the launch.
        raise FileNotFoundError(f"no file matches {pattern}")
    matches = pipeline | fileio.MatchFiles(pattern, fileio.EmptyMatchTreatment.DISALLOW)
    return matches | beam.Reshuffle() | fileio.ReadMatches(CompressionTypes.AUTO)


def _paragraphs(file: Any) -> Iterator[Any]:
    with file.open() as stream:
        content = b"".join(iter(lambda: stream.read(1 << 20), b""))
    try:
        document = json.loads(content)
    except ValueError as error:
        raise ValueError(f"{file.metadata.path}: {error}") from None
    items = document.get("data") if isinstance(document, dict) else document
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f'{file.metadata.path}: expected a list of objects, alone or as "data"')
    for item in items:
        yield from item.get("paragraphs", [item])


def read_paragraphs(pipeline: Any, pattern: str) -> Any:
    if _has_suffix(pattern, ".json"):
        return _whole_files(pipeline, pattern) | beam.FlatMap(_paragraphs)
    return read_lines(pipeline, pattern)


def _table_rows(file: Any) -> Iterator[dict[str, str]]:
    """A TSV file has no quoting, as in GLUE."""
    path = file.metadata.path
    layout: dict[str, Any] = {"strict": True}
    if _has_suffix(path, ".tsv"):
        layout |= {"delimiter": "\t", "quoting": csv.QUOTE_NONE}
    csv.field_size_limit(_LONGEST_FIELD)
    with file.open() as stream:
        lines = (_without_bom(line).decode() for line in iter(stream.readline, b""))
        reader = csv.reader(lines, **layout)
        try:
            header = [name.strip() for name in next(reader, [])]
            for cells in filter(None, reader):
                if len(cells) != len(header):
                    raise csv.Error(f"{len(cells)} fields, but the header has {len(header)}")
                yield dict(zip(header, cells, strict=True))
        except csv.Error as error:
            raise ValueError(f"{path}, line {reader.line_num}: {error}") from None
        except UnicodeDecodeError:
            raise ValueError(f"{path}, line {reader.line_num + 1}: this is not UTF-8") from None


def _json_row(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError as error:
        raise ValueError(f"the line {line!r:.200} is not JSON: {error}") from None


def read_rows(pipeline: Any, pattern: str) -> Any:
    if _has_suffix(pattern, ".csv", ".tsv"):
        return _whole_files(pipeline, pattern) | beam.FlatMap(_table_rows)
    return read_lines(pipeline, pattern) | beam.Map(_json_row)
