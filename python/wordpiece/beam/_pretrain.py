# mypy: disallow-subclassing-any=False
"""Files of documents to the records of `wordpiece pretrain --group_size`.

The groups are those of lib/tasks/pretrain/groups.h. Workers read blocks of lines in any order.
The blocks' lengths give their offsets in the whole text, the offsets give the cuts between the
groups, and a shuffle then brings each group to one worker.
"""

from __future__ import annotations

import bisect
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.pvalue import AsSingleton

from wordpiece import _core
from wordpiece._arguments import choose, require_positive
from wordpiece._model import Model, PathLike
from wordpiece._tokenizer import Tokenizer
from wordpiece.beam import _files
from wordpiece.beam._converter import NAMES, Converter, apply_converter, model_of, report_counts

_BLOCK_BYTES = 4 << 20
_TOKENS_A_BATCH = 1 << 17

_Place = tuple[int, ...]  # Numbers of a file, of its part and of that one's block.
_Block = tuple[int, bytes]  # An offset in the whole text, and the lines there.


def _match(patterns: Sequence[str]) -> list[Any]:
    files: list[Any] = []
    for result in FileSystems.match(list(patterns)):
        if not result.metadata_list:
            raise FileNotFoundError(f"no file matches {result.pattern}")
        files += sorted(result.metadata_list, key=lambda match: match.path)
    return files


def _parts(file: tuple[int, Any], encoding: str | None) -> Iterator[tuple[_Place, _files.Part]]:
    for number, part in enumerate(_files.Texts().parts(file[1], encoding)):
        yield (file[0], number), part


def _lines(part: _files.Part) -> Iterator[bytes]:
    held = bytearray()
    for text in part.read("lines"):
        added = text.encode().replace(b"\r", b"")
        held += added
        if len(held) >= _BLOCK_BYTES and b"\n" in added:
            end = held.rindex(b"\n") + 1
            yield bytes(held[:end])
            del held[:end]
    if held:
        yield bytes(held if held.endswith(b"\n") else held + b"\n")


def _read(place: _Place, part: _files.Part) -> Iterator[tuple[_Place, bytes]]:
    for number, lines in enumerate(_lines(part)):
        yield (*place, number), lines


def _offsets(lengths: list[tuple[_Place, int]]) -> dict[_Place, int]:
    if not lengths:
        raise ValueError("the files are empty")
    places, sizes = zip(*sorted(lengths), strict=True)
    return dict(zip(places, accumulate(sizes, initial=0), strict=False))


def _possible_cuts(block: _Block, size: int) -> Iterator[tuple[int, int]]:
    """The block's first blank line in each stretch of `size` bytes, with that stretch's number."""
    offset, lines = block
    number = max(offset // size, 1)
    while (start := number * size - offset) < len(lines):
        found = _core.find_blank_line(lines, max(start, 0))
        if found == len(lines):
            return
        number = (offset + found) // size
        yield number, offset + found
        number += 1


def _deal(block: _Block, cuts: list[int], size: int) -> Iterator[tuple[int, _Block]]:
    """The block's share of each group, with the group's number."""
    offset, lines = block
    end = offset + len(lines)
    first, last = bisect.bisect_right(cuts, offset) - 1, bisect.bisect_left(cuts, end)
    starts = cuts[first:last]
    for start, stop in zip(starts, [*starts[1:], end], strict=True):
        begin = max(start, offset)
        yield start // size, (begin, lines[begin - offset : stop - offset])


class _ConvertGroup(Converter):
    def __init__(self, model: Model, masking: _core._Masking, seed: int) -> None:
        super().__init__(model)
        self._masking = masking
        self._seed = seed
        _core.plan_group(model.handle, masking, seed, b"")  # Bad settings fail before the launch.

    @beam.DoFn.yields_batches  # type: ignore[untyped-decorator]
    def process(self, group: tuple[int, Iterable[_Block]]) -> Iterator[list[bytes]]:
        number, blocks = group
        plan, documents, records = _core.plan_group(
            self._model.handle,
            self._masking,
            self._seed + number,
            b"".join(lines for _, lines in sorted(blocks)),
        )
        if documents == 1:
            logging.getLogger("wordpiece").warning(
                "group %d is one document; is there a blank line after each?", number
            )
        report_counts({"examples": documents, "records": records, "groups": 1})
        step = 1 + _TOKENS_A_BATCH // self._masking[0]
        for first in range(0, records, step):
            yield _core.serialize_planned(plan, first, step)


class DocumentsToExamples(beam.PTransform):
    """Reads files or globs, and makes the records of `wordpiece pretrain --group_size`.

    It starts a pipeline, since the groups depend on the order of the lines.
    """

    def __init__(
        self,
        input_file: PathLike | Sequence[PathLike],
        tokenizer: Tokenizer | PathLike = "bert-base-uncased",
        *,
        group_size: float = 16,
        max_seq_length: int = 128,
        max_predictions_per_seq: int = 20,
        masked_lm_prob: float = 0.15,
        do_whole_word_mask: bool = False,
        short_seq_prob: float = 0.1,
        dupe_factor: int = 10,
        random_seed: int = 12345,
        names: str = "bert",
        encoding: str | None = None,
    ) -> None:
        super().__init__()
        require_positive(max_predictions_per_seq=max_predictions_per_seq, dupe_factor=dupe_factor)
        if max(max_seq_length, max_predictions_per_seq) > 1 << 20 or abs(random_seed) >= 1 << 63:
            raise ValueError("a length can be at most 2**20, and random_seed must be below 2**63")
        masking = (
            max_seq_length,
            max_predictions_per_seq,
            dupe_factor,
            masked_lm_prob,
            short_seq_prob,
            do_whole_word_mask,
            choose("names", names, NAMES),
        )
        given = [input_file] if isinstance(input_file, (str, os.PathLike)) else input_file
        self._patterns = [os.fspath(pattern) for pattern in given]
        self._size = _core.group_size_in_bytes(group_size)
        self._encoding = encoding
        self._convert = _ConvertGroup(model_of(tokenizer), masking, abs(random_seed))

    def expand(self, begin: Any) -> Any:
        unplaced = (
            begin
            | beam.Create(list(enumerate(_match(self._patterns)))).with_output_types(Any)
            | "Split" >> beam.FlatMap(_parts, self._encoding).with_output_types(Any)
            | beam.Reshuffle()
            | "Read" >> beam.FlatMapTuple(_read).with_output_types(Any)
        )
        offsets = (
            unplaced
            | "Measure" >> beam.MapTuple(lambda place, lines: (place, len(lines)))
            | "AllLengths" >> beam.combiners.ToList()
            | "Offsets" >> beam.Map(_offsets)
        )
        blocks = unplaced | "Place" >> beam.Map(
            lambda block, offset_of: (offset_of[block[0]], block[1]), AsSingleton(offsets)
        )
        cuts = (
            blocks
            | "FindCuts" >> beam.FlatMap(_possible_cuts, self._size)
            | beam.CombinePerKey(min)
            | beam.Values()
            | "AllCuts" >> beam.combiners.ToList()
            | "SortCuts" >> beam.Map(lambda found: [0, *sorted(found)])
        )
        groups = (
            blocks
            | "Deal" >> beam.FlatMap(_deal, AsSingleton(cuts), self._size)
            | beam.GroupByKey()
        )
        return apply_converter(groups, self._convert)
