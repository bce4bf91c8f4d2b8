"""Parquet and Arrow files for a job, through pyarrow. Only a job that meets one imports this."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

from wordpiece._tables import Rows, export_rows, import_pyarrow

pa = import_pyarrow()
pc = import_pyarrow("pyarrow.compute")
pq = import_pyarrow("pyarrow.parquet")

_BATCH_BYTES = 4 << 20
_WORST_BATCH_BYTES = 32 << 20  # If each row should have the longest text of the dictionary.
_MOST_BATCH_ROWS = 2048


def read_file(path: bytes, columns: list[int] | None) -> Rows:
    """With None for the columns, only the schema is wanted."""
    file = pa.OSFile(os.fsdecode(path))
    start = file.read_at(6, 0)
    file.seek(0)
    if start.startswith(b"PAR1"):
        parquet = _open_parquet(file)
        batches = _read_parquet(file, parquet, columns or [])
        row_count = parquet.metadata.num_rows
        return export_rows(parquet.schema_arrow, columns, batches, row_count, file.size())
    if start == b"ARROW1":
        reader = pa.ipc.open_file(file)
        whole = map(reader.get_batch, range(reader.num_record_batches))
    else:
        whole = reader = pa.ipc.open_stream(file)
    return export_rows(reader.schema, columns, (batch.select(columns) for batch in whole), 0, 0)


def _open_parquet(file: Any, **options: Any) -> Any:
    # By default, each column of a row group is read whole, which may be all of the file.
    return pq.ParquetFile(
        file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True, **options
    )


def _read_parquet(file: Any, parquet: Any, columns: list[int]) -> Iterator[Any]:
    """A categorical column is read a row group at a time, as each batch would copy its categories.

    Parquet stores a column for each leaf of a nested type, and pyarrow's reader counts those.
    """
    schema = parquet.schema_arrow
    kinds = [_leaf_types(field.type) for field in schema]
    starts = list(accumulate(map(len, kinds), initial=0))
    leaves = {i: range(starts[i], starts[i + 1]) for i in columns}
    categorical = [i for i in columns if all(map(pa.types.is_dictionary, kinds[i]))]
    others = [i for i in columns if i not in categorical]
    names = schema.names
    for group in range(parquet.num_row_groups):
        whole = parquet.reader.read_row_group(
            group, [leaf for i in categorical for leaf in leaves[i]], use_threads=False
        )
        if not others:  # Of no columns, pyarrow would give one row at a time.
            yield from whole.to_batches(_MOST_BATCH_ROWS)
            continue
        row = 0
        for batch in _read_group(file, parquet, group, [j for i in others for j in leaves[i]]):
            arrays = dict(zip(others, batch.columns, strict=True))
            arrays.update(zip(categorical, whole.slice(row, len(batch)).columns, strict=True))
            row += len(batch)
            table = pa.table([arrays[i] for i in columns], names=[names[i] for i in columns])
            yield from table.to_batches() if categorical else [batch]


def _read_group(file: Any, parquet: Any, group: int, leaves: list[int]) -> Iterator[Any]:
    """A file's sizes count a repeated text only once, so each batch is sized by the one before."""
    most_rows = _WORST_BATCH_BYTES // max(_worst_row_size(file, parquet, group, leaves), 1)
    most_rows = min(most_rows, _MOST_BATCH_ROWS)
    for batch in parquet.reader.iter_batches(1, [group], leaves, use_threads=False):
        fitting = _BATCH_BYTES * len(batch) // max(batch.get_total_buffer_size(), 1)
        parquet.reader.set_batch_size(max(min(fitting, most_rows, 16 * len(batch)), 1))
        yield batch


def _worst_row_size(file: Any, parquet: Any, group: int, leaves: list[int]) -> int:
    """Of the texts that are stored in a dictionary, which comes whole with the first row."""
    metadata = parquet.metadata.row_group(group)
    size = 0
    for leaf in leaves:
        chunk = metadata.column(leaf)
        if chunk.physical_type != "BYTE_ARRAY" or "DICTIONARY" not in "".join(chunk.encodings):
            continue
        reader = _open_parquet(file, metadata=parquet.metadata, read_dictionary=[leaf]).reader
        for batch in islice(reader.iter_batches(1, [group], [leaf], use_threads=False), 1):
            size += _longest_entry(batch.column(0)) * chunk.num_values // metadata.num_rows
    return size


def _leaf_types(kind: Any) -> list[Any]:
    kind = getattr(kind, "storage_type", kind)
    children = [kind.field(i).type for i in range(kind.num_fields)]
    return [leaf for child in children for leaf in _leaf_types(child)] or [kind]


def _longest_entry(array: Any) -> int:
    """The array has one leaf."""
    while array.type.num_fields > 0:
        array = array.field(0) if pa.types.is_struct(array.type) else array.values
    if not pa.types.is_dictionary(array.type):
        return 0
    return int(pc.max(pc.binary_length(array.dictionary)).as_py() or 0)


class Encoder:
    """Gives the bytes of one Parquet file, a row group at a time."""

    def __init__(self, codec: str) -> None:
        self._codec = codec
        self._bytes = io.BytesIO()
        self._writer: Any = None

    def encode(
        self, columns: list[tuple[str, str, bool, bytes, bytes]], row_count: int, is_last: bool
    ) -> bytes:
        """Takes a wp_row_group."""
        arrays = [_wrap(row_count, *column[1:]) for column in columns]
        batch = pa.RecordBatch.from_arrays(arrays, names=[column[0] for column in columns])
        if self._writer is None:
            self._writer = pq.ParquetWriter(
                self._bytes, batch.schema, compression=self._codec, write_page_checksum=True
            )
        if row_count > 0:
            self._writer.write_batch(batch)
        if is_last:
            self._writer.close()
        encoded = self._bytes.getvalue()
        self._bytes.seek(0)  # pyarrow keeps its own count of the place in the file.
        self._bytes.truncate()
        return encoded


def _wrap(row_count: int, type_name: str, is_list: bool, values: bytes, offsets: bytes) -> Any:
    kind = pa.type_for_alias(type_name)
    starts, items = pa.py_buffer(offsets), pa.py_buffer(values)
    if type_name == "string":
        return pa.Array.from_buffers(kind, row_count, [None, starts, items])
    numbers = pa.Array.from_buffers(kind, len(values) // kind.byte_width, [None, items])
    if not is_list:
        return numbers
    return pa.Array.from_buffers(pa.list_(kind), row_count, [None, starts], children=[numbers])
