"""Tables in memory as the input of a job. lib/input/arrow_format.c reads what these give."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any, NamedTuple


class Rows(NamedTuple):
    """A wp_arrow_rows."""

    stream: object
    row_count: int
    size: int
    class_names: str


def import_pyarrow(name: str = "pyarrow") -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise ImportError("that needs pyarrow: pip install 'libwordpiece[arrow]'") from error


def is_table(value: object) -> bool:
    return (
        hasattr(type(value), "__arrow_c_stream__")
        or _is_from(value, "pandas", "DataFrame")
        or _is_from(value, "datasets", "Dataset")
    )


def hold_table(value: Any) -> Any:
    """The table in a form that can be read again, which a stream cannot."""
    if _is_from(value, "polars", "DataFrame") or _is_from(value, "datasets", "Dataset"):
        return value
    if hasattr(type(value), "dtype") or hasattr(type(value), "type"):
        raise TypeError(f"{type(value)} is one column, where a table is needed")
    pa = import_pyarrow()
    if not _is_from(value, "pandas", "DataFrame"):
        return pa.table(value)
    if any(name is not None for name in value.index.names):
        value = value.reset_index(allow_duplicates=True)
    columns = [_convert_series(pa, series) for _, series in value.items()]
    return pa.Table.from_arrays(columns, names=[str(name) for name in value.columns])


def read_table(table: Any, columns: list[int] | None) -> Rows:
    """Takes what hold_table gave. With None for the columns, only the schema is wanted."""
    if _is_from(table, "polars", "DataFrame"):  # Its users may not have pyarrow.
        chosen = table.head(0) if columns is None else table[:, columns]
        return Rows(chosen.__arrow_c_stream__(), len(table), int(chosen.estimated_size()), "{}")
    if _is_from(table, "datasets", "Dataset"):
        schema = table.features.arrow_schema
        batches = _read_dataset(table, [schema.names[i] for i in columns or ()])
        return export_rows(schema, columns, batches, len(table), table.data.nbytes)
    batches = table.select(columns or []).to_reader()
    return export_rows(table.schema, columns, batches, len(table), table.get_total_buffer_size())


def export_rows(
    schema: Any, columns: list[int] | None, batches: Iterable[Any], row_count: int, size: int
) -> Rows:
    """`schema` has all columns, and the batches only the chosen ones."""
    pa = import_pyarrow()
    fields = schema if columns is None else [schema.field(i) for i in columns]
    readable = pa.schema(field.with_type(_readable_type(pa, field.type)) for field in fields)

    def checked() -> Iterator[Any]:
        for batch in batches:
            batch.validate()  # The C interface has no sizes of buffers, for the reader to check.
            yield batch if batch.schema == readable else batch.cast(readable)

    stream = pa.RecordBatchReader.from_batches(readable, checked()).__arrow_c_stream__()
    return Rows(stream, row_count, size, json.dumps(_class_names(schema)))


def _is_from(value: object, package: str, name: str) -> bool:
    """An isinstance that does not import the package."""
    return any(
        kind.__name__ == name and kind.__module__.partition(".")[0] == package
        for kind in type(value).__mro__
    )


def _convert_series(pa: Any, series: Any) -> Any:
    """One of mixed types gets a type that the reader refuses, so that only its use is an error."""
    try:
        return pa.array(series, from_pandas=True)
    except (ValueError, TypeError, OverflowError, NotImplementedError):
        return pa.nulls(len(series), pa.map_(pa.string(), pa.null()))


def _read_dataset(dataset: Any, names: list[str]) -> Iterator[Any]:
    """Its table alone would miss what select, filter and shuffle did."""
    for table in dataset.with_format("arrow", columns=names).iter(batch_size=4096):
        yield from table.select(names).to_batches()


def _readable_type(pa: Any, kind: Any) -> Any:
    types = pa.types  # Not a duration, which would be cast to a bare count.
    if any(
        is_it(kind)
        for is_it in (types.is_date, types.is_time, types.is_timestamp, types.is_decimal)
    ):
        return pa.string()
    return pa.float32() if pa.types.is_float16(kind) else kind


def _class_names(schema: Any) -> Any:
    """Of each ClassLabel that the datasets library noted in the schema."""
    try:
        return _names_of(json.loads(schema.metadata[b"huggingface"])["info"]["features"]) or {}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}


def _names_of(feature: Any) -> list[str] | dict[str, Any]:
    """Those of a ClassLabel, or of each member of a struct. A list has those of its items."""
    if isinstance(feature, list) and len(feature) == 1:
        return _names_of(feature[0])
    if not isinstance(feature, dict):
        return []
    if not isinstance(feature.get("_type"), str):
        return {key: names for key, member in feature.items() if (names := _names_of(member))}
    if feature["_type"] != "ClassLabel":
        return _names_of(feature.get("feature"))
    names = [str(name).strip() for name in feature.get("names") or ()]
    # Otherwise only the numbers tell the classes apart.
    return names if all(names) and len(set(names)) == len(names) else []
