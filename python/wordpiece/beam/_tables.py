"""CSV and TSV files, by the rules of the command where they need no look at all rows."""

from __future__ import annotations

import contextlib
import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from wordpiece.beam._converter import Placed
from wordpiece.beam._text_files import TextFile

_LONGEST_FIELD = 256 << 20
_MOST_TITLE_ROWS = 20


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _is_quoted(lines: Iterable[str], separator: str) -> bool:
    """Whether each quote opens a field, closes one, or is doubled in one. In GLUE they are text."""
    between = re.escape(separator)
    field = f'(?:"[^"]*(?:""[^"]*)*"|[^"{between}]*)'
    row = re.compile(f"{field}(?:{between}{field})*")
    is_inside = False
    for line in lines:
        if '"' in line:
            opened = '"' * is_inside + line.rstrip("\r\n")
            is_inside = opened.count('"') % 2 == 1
            if not row.fullmatch(opened + '"' * is_inside):
                return False
    return not is_inside


def _rows(file: TextFile, separator: str, quoting: Any) -> Iterator[tuple[int, list[str]]]:
    """Those that are not blank, each with the line that it starts on."""
    reader = csv.reader(
        file.lines(), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{file.place(number)}: a quote is not closed properly: {error}") from None


def _find_header(file: TextFile, columns: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the first row that has the columns."""
    lines = ((number, line) for number, line in enumerate(file.lines(), 1) if line.strip())
    wanted = set(map(_fold, columns))
    for number, line in islice(lines, _MOST_TITLE_ROWS + 1):
        for separator in ",;\t|" if file.has_suffix(".csv") else "\t,;|":
            with contextlib.suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if wanted <= set(map(_fold, cells)):
                    return separator, number, cells
    raise ValueError(
        f"{file.path}: no header has the columns {', '.join(map(repr, columns))}; "
        f"the first line is {file.first_line!r:.200}"
    )


def _find_column(column: str, header: list[str], place: str) -> int:
    exact = [i for i, name in enumerate(header) if name.strip() == column]
    found = exact or [i for i, name in enumerate(header) if _fold(name) == _fold(column)]
    if len(found) > 1:
        raise ValueError(f"{place}: {len(found)} columns are named {column!r}")
    return found[0]


def table_rows(file: TextFile, columns: Sequence[str]) -> Iterator[Placed]:
    """Dicts of the columns. Titles, blank rows and repeats of the header are left out."""
    csv.field_size_limit(_LONGEST_FIELD)
    separator, header_line, header = _find_header(file, columns)
    indexes = {name: _find_column(name, header, file.place(header_line)) for name in columns}
    named = max(i for i, name in enumerate(header) if name.strip()) + 1
    is_quoted = separator in ",;" or _is_quoted(file.lines(), separator)
    last = None
    for number, cells in _rows(file, separator, csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE):
        if number <= header_line or cells == header:
            continue
        if len(cells) < named or any(map(str.strip, cells[len(header) :])):
            raise ValueError(
                f"{file.place(number)}: {len(cells)} fields, but the header has {len(header)}"
            )
        last = Placed(file.place(number), {name: cells[i] for name, i in indexes.items()})
        yield last
    if last is not None and _fold(last.value[columns[0]]) in ("total", "sum"):
        logging.getLogger("wordpiece").warning("%s: a row of totals is kept as data", last.place)
