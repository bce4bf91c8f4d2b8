"""Files to the records that a command makes of them.

Workers that have the same files each read all of them, since the command chooses labels and lengths
from all rows, numbers them in order, and cuts groups of documents across files.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import DirectOptions, WorkerOptions

from wordpiece import _core
from wordpiece._arguments import require_positive
from wordpiece._model import PathLike
from wordpiece._tokenizer import Tokenizer
from wordpiece.beam._command import Command, Converter, Manifest, Result, require_alike

_HAS_NO_PASS_OVER_ALL_FILES = ("squad", "nq")
_ROW_NUMBERS = {"example_id", "sentence_id"}

Paths = PathLike | Sequence[PathLike]


def _is_only_beams(path: str) -> bool:
    return FileSystems.get_scheme(path) not in (None, "gs")


def find_files(given: Paths) -> list[str]:
    files: list[str] = []
    for item in [given] if isinstance(given, (str, os.PathLike)) else given:
        pattern = os.fspath(item)
        if not _is_only_beams(pattern):
            files += _core.expand_path(os.fsencode(pattern))
        elif matches := FileSystems.match([pattern])[0].metadata_list:
            files += sorted(match.path for match in matches)
        else:
            raise FileNotFoundError(f"no file matches {pattern}")
    for path in files:
        if not FileSystems.get_scheme(path) and not os.path.isfile(path):
            raise ValueError(f"{path} is no regular file, so the workers cannot each read it")
    return files


@contextmanager
def readable(paths: Sequence[str]) -> Iterator[list[str]]:
    """Copies the files that the command cannot reach, such as those of s3://."""
    with tempfile.TemporaryDirectory() as folder:
        local = list(paths)
        for number, path in enumerate(paths):
            if _is_only_beams(path):
                local[number] = os.path.join(folder, f"{number}-{FileSystems.split(path)[1]}")
                with (
                    FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED) as file,
                    open(local[number], "wb") as copy,
                ):
                    shutil.copyfileobj(file, copy)
        yield local


def spread(begin: Any, items: Sequence[Any]) -> Any:
    """Gives each item a key of its own. Those of Reshuffle are random, and may meet."""
    keyed = begin | beam.Create(list(enumerate(items)), reshuffle=False)
    return keyed | beam.GroupByKey() | beam.FlatMapTuple(lambda _, one: one)


def _workers(options: Any) -> int:
    cluster, local = options.view_as(WorkerOptions), options.view_as(DirectOptions)
    stated = cluster.num_workers or cluster.max_num_workers or local.direct_num_workers
    return stated or os.cpu_count() or 1


def _refuse_row_numbers(manifest: Manifest) -> None:
    for name in _ROW_NUMBERS & manifest["features"].keys():
        raise ValueError(f"{name} counts the rows of all files, so it does not go with by_file")


def _require_all_alike(manifests: list[Manifest]) -> None:
    for manifest in manifests:
        require_alike(manifests[0], manifest)


class FilesToExamples(Converter):
    """Starts a pipeline with the records of `wordpiece classify`, `tag`, `squad` or `pretrain`.

    The keywords are the command's flags, and one of them names the input, as `train_file` does.
    The work is cut into `shares`, by default one for each worker that the options ask for.
    With `by_file`, a share reads only files of its own, and takes them for the whole data set.
    """

    def __init__(
        self,
        command: str,
        tokenizer: Tokenizer | PathLike | None = None,
        *,
        shares: int | None = None,
        by_file: bool = False,
        **flags: Any,
    ) -> None:
        super().__init__()
        require_positive(shares=shares)
        inputs = [name for name in flags if _core.flag_kind(command, name) == "paths"]
        if len(inputs) != 1:
            raise ValueError(f"give one flag of {command} that names input files, not {inputs}")
        self._input_flag, self._patterns = inputs[0], flags.pop(inputs[0])
        if command == "pretrain" and str(flags.get("pack")).lower() != "true":
            flags.setdefault("group_size", 16)  # The command's one group could not be shared.
        self._command = Command(command, tokenizer, flags)
        self._shares = shares
        self._by_file = by_file or command in _HAS_NO_PASS_OVER_ALL_FILES

    def expand(self, begin: Any) -> Any:
        command, input_flag, paths = self._command, self._input_flag, find_files(self._patterns)
        shares = self._shares or _workers(begin.pipeline.options)
        teams = min(shares, len(paths)) if self._by_file else 1  # Each has files of its own.

        def convert(number: int) -> Iterator[Result]:
            share, team = divmod(number, teams)
            with readable(paths[team::teams]) as local:
                for result in command.run(
                    input_flag,
                    local,
                    share=share,
                    shares=len(range(team, shares, teams)),
                    first_number=number,
                    number_step=shares,
                ):
                    if teams > 1 and isinstance(result, dict):
                        _refuse_row_numbers(result)
                    yield result

        records = self.convert(spread(begin, range(shares)), convert)
        if teams > 1:  # Also for a sink that takes no manifests.
            manifests = self.manifests | beam.combiners.ToList()
            _ = manifests | "Compare" >> beam.Map(_require_all_alike)
        return records


class DocumentsToExamples(FilesToExamples):
    """Starts a pipeline with the records of `wordpiece pretrain`, whose group_size is here 16."""

    def __init__(
        self, input_file: Paths, tokenizer: Tokenizer | PathLike | None = None, **flags: Any
    ) -> None:
        super().__init__("pretrain", tokenizer, input_file=input_file, **flags)
