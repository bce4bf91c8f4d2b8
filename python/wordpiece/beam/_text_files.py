"""Text files in any of Beam's file systems, as lines that know their place.

Beam's ReadFromText cannot say where a line came from, reads only UTF-8 with LF, and takes a gzip
file that was cut short for a whole one.
"""

from __future__ import annotations

import codecs
import contextlib
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

_HEAD_BYTES = 64 << 10
_PART_BYTES = 16 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_BOMS = {  # UTF-32's come first, as one starts like UTF-16's.
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}

# A decoder works ahead of the lines, so it marks invalid bytes for their line to report.
_INVALID = "\udfff"
_MARK_INVALID = "wordpiece.mark_invalid"


def _mark_invalid(error: Any) -> tuple[str, int]:
    return _INVALID, error.end


codecs.register_error(_MARK_INVALID, _mark_invalid)


@contextlib.contextmanager
def _open(path: str) -> Iterator[Any]:
    with FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED) as stream:
        is_gzip = stream.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
        stream.seek(0)
        try:
            yield gzip.GzipFile(fileobj=stream) if is_gzip else stream
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path}: the gzip data is damaged or cut short: {error}") from None


def _seems_wide(head: bytes) -> bool:
    """UTF-16 can be valid as UTF-8, but has a zero byte beside each line end."""
    beside = head.count(b"\n\0") + head.count(b"\0\n")
    return b"\0" in head and 2 * beside >= head.count(b"\n")


@dataclass(frozen=True)
class TextFile:
    """A whole file, or with `start` the part whose lines begin in the 16 MiB from that byte."""

    path: str
    encoding: str
    first_line: str  # That is not blank, stripped, and cut if it is long.
    can_split: bool
    start: int | None = None

    @classmethod
    def examine(cls, path: str, encoding: str | None) -> TextFile:
        with _open(path) as stream:
            head = stream.read(_HEAD_BYTES)
            is_gzip = isinstance(stream, gzip.GzipFile)
        encoding = next((name for bom, name in _BOMS.items() if head.startswith(bom)), encoding)
        if encoding is None and _seems_wide(head):
            raise ValueError(
                f"{path}, byte {head.index(0)}: a zero byte, as in UTF-16 or a file that is not "
                "text; if it is text, give --encoding"
            )
        encoding = encoding or "UTF-8"
        text = head.decode(encoding, "ignore").lstrip("\ufeff").lstrip()
        first_line = text.partition("\n")[0].partition("\r")[0].strip()
        can_split = not is_gzip and codecs.lookup(encoding).name == "utf-8" and b"\n" in head
        return cls(path, encoding, first_line, can_split)

    def has_suffix(self, *suffixes: str) -> bool:
        return self.path.lower().removesuffix(".gz").endswith(suffixes)

    def parts(self, size: int) -> list[TextFile]:
        if not self.can_split or size <= _PART_BYTES:
            return [self]
        bare = replace(self, first_line="")
        return [replace(bare, start=start) for start in range(0, size, _PART_BYTES)]

    def place(self, line_number: int) -> str:
        after = f" of those that begin from byte {self.start}" if self.start else ""
        return f"{self.path}, line {line_number}{after}"

    def lines(self) -> Iterator[str]:
        """With their ends, which are LF, CRLF or CR."""
        with _open(self.path) as stream:
            content = stream if self.start is None else _read_part(stream, self.start)
            text = io.TextIOWrapper(content, self.encoding, _MARK_INVALID, newline="")
            for number, line in enumerate(text, 1):
                if _INVALID in line:  # Dropping the bytes would change words without a sign.
                    raise ValueError(
                        f"{self.place(number)}, column {line.index(_INVALID) + 1}: this is not "
                        f"{self.encoding}; if it is text, give --encoding, such as windows-1252"
                    )
                yield line.lstrip("\ufeff")  # Files that were joined have a BOM each.


def _read_part(stream: Any, start: int) -> io.BytesIO:
    if start > 0:
        stream.seek(start - 1)
        stream.readline()
    content = stream.read(max(start + _PART_BYTES - stream.tell(), 0))
    if content and not content.endswith(b"\n"):
        content += stream.readline()
    return io.BytesIO(content)
