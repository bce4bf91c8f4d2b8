from collections.abc import Callable, Sequence
from typing import Any, NewType, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordpiece._arguments import Options

VERSION: str

# Capsules.
_Model = NewType("_Model", object)
_Column = NewType("_Column", object)
_Inputs = NewType("_Inputs", object)

_Files: TypeAlias = tuple[bytes, bool, dict[str, bytes]]
_Deliver: TypeAlias = Callable[[list[bytes] | str], None]
_Share: TypeAlias = tuple[int, int, int, int, bytes | None, _Files | None, _Deliver]
_Batch: TypeAlias = Sequence[object] | _Column
_Question: TypeAlias = tuple[_Model, _Inputs, int, int, int, int]

# model.c
def cached_folder(
    model: str, cache: str | None, revision: str | None, subfolder: str | None, /
) -> str: ...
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
def all_labels(model: _Model, /) -> list[str]: ...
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

# entities.c
def entities(
    model: _Model,
    texts: _Inputs,
    tags: _Inputs,
    logits: NDArray[np.float32],
    length: int,
    tag_count: int,
    cuts_left: bool,
    pads_left: bool,
    /,
) -> list[list[tuple[str, int, int, float]]]: ...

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
    share: _Share = ...,
    /,
) -> None: ...
def flag_kind(command: str, flag: str, /) -> str | None: ...
def check_flags(command: str, flags: list[tuple[str | None, bytes]], /) -> None: ...
def expand_path(pattern: bytes, /) -> list[str]: ...

# shards.c
def frame_records(payloads: list[bytes], /) -> bytes: ...
def deflate_piece(
    compression: int, piece: bytes, is_last: bool, inflated: tuple[int, int], /
) -> tuple[bytes, tuple[int, int]]: ...
def find_disagreement(manifest: str, other: str, /) -> str | None: ...
def check_default_fit(tokens: int, unknown: int, continuations: int, /) -> None: ...
def extend_crc32c(crc: int, data: bytes, /) -> int: ...
