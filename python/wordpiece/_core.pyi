from collections.abc import Callable, Iterator, Sequence
from typing import Any, NewType, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordpiece._arguments import Options

VERSION: str

# Capsules.
_Model = NewType("_Model", object)
_Column = NewType("_Column", object)
_Inputs = NewType("_Inputs", object)
_Plan = NewType("_Plan", object)
_Reader = NewType("_Reader", object)
_Serializer = NewType("_Serializer", object)

_Recipe: TypeAlias = tuple[int, int, int, bool, bool, bool, int]
_Masking: TypeAlias = tuple[int, int, int, float, float, bool, int]
_Files: TypeAlias = tuple[bytes, bool, dict[str, bytes]]
_StartPass: TypeAlias = Callable[[], Iterator[bytes]]
_Batch: TypeAlias = Sequence[object] | _Column
_Question: TypeAlias = tuple[_Model, _Inputs, int, int, int, int]

# model.c
def find_files(name: bytes, /) -> _Files: ...
def build_model(
    files: _Files,
    dialect: int,
    lower_case: bool | None,
    strip_accents: bool | None,
    split_cjk: bool | None,
    split_special_tokens: bool | None,
    max_word_length: int,
    /,
) -> _Model: ...
def describe(
    model: _Model, /
) -> tuple[int, tuple[int, ...], tuple[int, int], bool, bool, bool, bool, str | None]: ...
def vocab_text(model: _Model, /) -> bytes: ...
def all_tokens(model: _Model, /) -> list[str]: ...
def token_of_id(model: _Model, id: int, /) -> str | None: ...
def id_of_token(model: _Model, token: str, /) -> int: ...
def decode(model: _Model, ids: NDArray[np.int32], skip_special_tokens: bool, /) -> str: ...

# column.c and inputs.c
def import_column(stream_or_schema: object, array: object = ..., /) -> _Column | None: ...
def gather(
    items: _Batch,
    split_into_words: bool,
    second_items: _Batch | None = None,
    nulls: list[int] | None = None,
    /,
) -> _Inputs: ...
def count_sequences(inputs: _Inputs, index: int, /) -> int: ...

# lists.c, arrays.c and flat.c
def encode(model: _Model, text: str | bytes, add_special_tokens: bool, /) -> list[int]: ...
def encode_to_lists(
    model: _Model, inputs: _Inputs, options: Options, names: tuple[str, ...], /
) -> dict[str, list[Any]]: ...
def encode_to_arrays(
    model: _Model, inputs: _Inputs, options: Options, names: tuple[str, ...], /
) -> dict[str, NDArray[np.int64]] | None: ...
def encode_to_columns(
    model: _Model, inputs: _Inputs, options: Options, names: tuple[str, ...], /
) -> tuple[dict[str, NDArray[np.int32]], NDArray[np.int64]]: ...
def encode_to_minibatches(
    model: _Model,
    inputs: _Inputs,
    options: Options,
    names: tuple[str, ...],
    budget: tuple[int, int],
    /,
) -> list[dict[str, NDArray[np.int64]]]: ...
def encode_flat(
    model: _Model, texts: _Batch, threads: int, with_offsets: bool, /
) -> tuple[NDArray[Any], ...]: ...

# chunks.c
def max_length(model: _Model, /) -> int: ...
def chunk(
    model: _Model, inputs: _Inputs, max_tokens: int, overlap: int, /
) -> list[tuple[int, int, int]]: ...

# qa.c
def question_windows(question: _Question, /) -> NDArray[np.int64]: ...
def question_answers(
    question: _Question,
    logits: NDArray[np.float32],
    rows: int,
    max_answers: int,
    max_answer_length: int,
    allow_no_answer: bool,
    /,
) -> tuple[list[tuple[int, int, float, float, float]], float]: ...

# jobs.c
def run_job(
    command: str,
    flags: list[tuple[str | None, bytes]],
    tables: dict[str, object],
    events: list[tuple[str, str, bytes]],
    stop: bytearray,
    /,
) -> None: ...
def takes_paths(command: str, flag: str, /) -> bool: ...

# readers.c
def new_reader(name: bytes, start_pass: _StartPass, /, *column_flags: str | None) -> _Reader: ...
def read_batch(reader: _Reader, kind: str, items: list[Any], warnings: list[str], /) -> bool: ...
def parse_label_list(cell: str, /) -> list[str]: ...
def parse_label(label: str, is_float: bool, /) -> float | None: ...

# corpus.c
def count_words(model: _Model, text: str, /) -> list[tuple[str, int]]: ...
def group_size_in_bytes(megabytes: float, /) -> int: ...
def find_blank_line(lines: bytes, start: int, /) -> int: ...
def plan_group(
    model: _Model, masking: _Masking, seed: int, lines: bytes, /
) -> tuple[_Plan, int, int]: ...
def serialize_planned(plan: _Plan, first: int, most: int, /) -> list[bytes]: ...

# examples.c
def serialize_rows(
    model: _Model, settings: tuple[int, int, bool, int, bool, int], rows: list[tuple[Any, ...]], /
) -> tuple[list[bytes], list[tuple[str, int]]]: ...
def serialize_sentences(
    model: _Model, settings: tuple[Any, ...], rows: tuple[tuple[Any, ...], ...], /
) -> tuple[list[bytes], list[tuple[str, int]]]: ...
def new_squad_serializer(model: _Model, recipe: _Recipe, /) -> _Serializer: ...
def serialize_squad(
    serializer: _Serializer, json: bytes, first_id: int, /
) -> tuple[list[bytes], str, list[tuple[str, int]], int]: ...
def describe_rows(model: _Model, settings: tuple[int, int, bool, int, bool, int], /) -> str: ...
def describe_squad(serializer: _Serializer, /) -> str: ...

# shards.c
def frame_records(payloads: list[bytes], /) -> bytes: ...
def deflate_piece(
    compression: int, piece: bytes, is_last: bool, inflated: tuple[int, int], /
) -> tuple[bytes, tuple[int, int]]: ...
def extend_crc32c(crc: int, data: bytes, /) -> int: ...

# checks.c
def check_model(model: _Model, max_seq_length: int, /) -> list[str]: ...
def check_totals(
    model: _Model,
    is_model_named: bool,
    unknown_of_tokens: tuple[int, int],
    correctable_of_answerable: tuple[int, int],
    /,
) -> list[str]: ...
