# mypy: disallow-subclassing-any=False
"""A TFRecord sink that frames whole batches in C, where Beam's frames each record in Python."""

from __future__ import annotations

import glob
import itertools
import json
import os
import random
import re
import shutil
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.pvalue import AsList
from apache_beam.transforms.window import GlobalWindows

from wordpiece import _core
from wordpiece._arguments import choose
from wordpiece._model import PathLike
from wordpiece.beam import _earlier
from wordpiece.beam._command import Converter, Manifest, require_alike

COMPRESSIONS = {"none": 0, "gzip": 1, "zlib": 2}  # As wp_compression.

# Shards are dealt whole blocks, so a larger one would leave them uneven.
_RECORDS_A_BLOCK = 32
_PIECE_BYTES = 1 << 20

_Block = tuple[int, bytes]  # A number of records, and their bytes in a shard.


def _name(path: str) -> str:
    return str(FileSystems.split(path)[1])


def _absolute(path: str) -> str:
    return path if FileSystems.get_scheme(path) else os.path.abspath(path)


def _sizes(prefix: str) -> dict[str, int]:
    """Of the files whose paths start so."""
    pattern = glob.escape(prefix) + "*"
    if FileSystems.get_scheme(prefix):
        files = FileSystems.match([pattern])[0].metadata_list
        return {file.path: file.size_in_bytes for file in files}
    # Beam would walk through all the folders below.
    return {path: os.path.getsize(path) for path in glob.glob(pattern) if os.path.isfile(path)}


def _delete(paths: list[str]) -> None:
    """On a disk and in Cloud Storage, FileSystems.delete would take each path for a glob."""
    remote = []
    for path in paths:
        if scheme := FileSystems.get_scheme(path):
            remote.append(glob.escape(path) if scheme == "gs" else path)
        elif os.path.isdir(path):
            shutil.rmtree(path)
        else:
            os.remove(path)
    FileSystems.delete(remote)


def split_of(prefix: str) -> str | None:
    """The split whose shards the command names so, and `wordpiece inspect` seeks a manifest for."""
    match = re.fullmatch(r"(train|eval|predict)\.tf_record", _name(prefix))
    return match[1] if match else None


def is_shard_of(prefix: str, path: str) -> bool:
    """Whether a run with this prefix replaces the file. The command's one shard has no number."""
    number = r"(-\d{5,}-of-\d{5,})" + ("?" if split_of(prefix) else "")
    return re.fullmatch(re.escape(_absolute(prefix)) + number, _absolute(path)) is not None


class _Frame(beam.DoFn):
    def get_input_batch_type(self, input_element_type: Any) -> Any:
        return beam.typehints.List[input_element_type]

    @beam.DoFn.yields_elements  # type: ignore[untyped-decorator]
    def process_batch(self, payloads: list[bytes]) -> Iterator[_Block]:
        for first in range(0, len(payloads), _RECORDS_A_BLOCK):
            block = payloads[first : first + _RECORDS_A_BLOCK]
            yield len(block), _core.frame_records(block)


@dataclass
class _Shard:
    """A file under its temporary name, and what the manifest says of it."""

    path: str
    records: int = 0
    size: int = 0
    crc32c: int = 0


def _add(total: Manifest, part: Manifest) -> Manifest:
    """A setting such as version_2_with_negative holds if it does in either run."""
    require_alike(total, part)
    counts = ("examples", "truncated_examples", "tokens", "unknown_tokens")
    limits = ("max_answer_length",)
    return total | {
        **{name: max(total[name], part[name]) for name in limits if name in total},
        **{name: total[name] + part[name] for name in counts if name in total},
        "reasons": dict(Counter(total["reasons"]) + Counter(part["reasons"])),
        "settings": {
            key: value or part["settings"][key] for key, value in total["settings"].items()
        },
    }


class _ShardWriter:
    def __init__(self, path: str, compression: int) -> None:
        self._shard = _Shard(path)
        self._file = FileSystems.create(path, compression_type=CompressionTypes.UNCOMPRESSED)
        self._compression = compression
        self._inflated = (0, 0)
        self._blocks: list[bytes] = []
        self._pending_bytes = 0

    def write(self, value: _Block) -> None:
        records, block = value
        self._shard.records += records
        self._blocks.append(block)
        self._pending_bytes += len(block)
        if self._pending_bytes >= _PIECE_BYTES:
            self._store(is_last=False)

    def _store(self, *, is_last: bool) -> None:
        piece = b"".join(self._blocks)
        self._blocks, self._pending_bytes = [], 0
        if self._compression:
            piece, self._inflated = _core.deflate_piece(
                self._compression, piece, is_last, self._inflated
            )
        self._file.write(piece)
        self._shard.size += len(piece)
        self._shard.crc32c = _core.extend_crc32c(self._shard.crc32c, piece)

    def close(self) -> _Shard:
        self._store(is_last=True)
        self._file.close()
        return self._shard


class Sink:
    """Beam's own sinks delete old shards before the new ones have their names, would keep an old
    local shard that has a new one's size, and cannot wait for a manifest."""

    def __init__(self, prefix: str, num_shards: int, compression: str, overwrite: bool) -> None:
        if not prefix or prefix.endswith("/"):  # Beam would fail only after all the work.
            raise ValueError(f"{prefix!r} needs the start of a file name, such as train.tf_record")
        if num_shards < 0:
            raise ValueError(f"num_shards must not be negative, but is {num_shards}")
        self._num_shards = num_shards
        self._overwrite = overwrite
        self._beside = prefix.removesuffix(_name(prefix))
        self._folder = f"{self._beside}beam-temp-{uuid.uuid4().hex}"
        self._manifest_path = prefix.removesuffix("tf_record") + "manifest.json"
        # It lists the shards while they are published, and for good if no manifest does. Its name
        # must not match *.tf_record*, because some globs take in hidden files.
        self._receipt_path = f"{self._beside}.wordpiece-{_name(prefix).replace('.', '-')}.json"
        self._prefix = prefix
        self._compression = compression
        self._method = choose("compression", compression, COMPRESSIONS)

    def open_writer(self) -> _ShardWriter:
        path = FileSystems.join(self._folder, f"shard-{uuid.uuid4().hex}")
        return _ShardWriter(path, self._method)

    def _write_shard(self, _: int, blocks: Iterable[_Block]) -> _Shard:
        writer = self.open_writer()
        for block in blocks:
            writer.write(block)
        return writer.close()

    def write(self, blocks: Any, manifests: Any = None) -> Any:
        blocks |= "OneWindow" >> beam.WindowInto(GlobalWindows())
        if self._num_shards:
            dealt = blocks | beam.ParDo(_Deal(self._num_shards)) | beam.GroupByKey()
            shards = dealt | "WriteShards" >> beam.MapTuple(self._write_shard)
        else:
            shards = blocks | beam.ParDo(_WriteBundle(self))
        parts = []
        if manifests is not None:
            parts = AsList(manifests | "ManifestsInOneWindow" >> beam.WindowInto(GlobalWindows()))
        finish = beam.FlatMap(lambda _, *both: self.finish(*both), AsList(shards), parts)
        return blocks.pipeline | "Once" >> beam.Impulse() | "Finish" >> finish

    def finish(self, written: list[_Shard], manifests: list[Manifest]) -> list[str]:
        manifest = reduce(_add, manifests) if manifests else None
        if manifest is not None and not written:
            counts = f"{manifest['examples']} examples: {manifest['reasons']}"
            raise ValueError(f"no record came of {counts}")
        # A second attempt must give each shard the same name, and it makes its own empty shards.
        shards = sorted(written, key=lambda shard: shard.path)
        shards += [self.open_writer().close() for _ in range(len(shards), self._num_shards or 1)]
        named = {f"{self._prefix}-{i:05}-of-{len(shards):05}": s for i, s in enumerate(shards)}
        files = [
            {"name": _name(path), "records": it.records, "size": it.size, "crc32c": it.crc32c}
            for path, it in named.items()
        ]
        manifest = self._complete(manifest, files) if manifest and split_of(self._prefix) else None
        try:
            listed = self.check_earlier(manifest, reads=True)
        except ValueError as error:
            raise ValueError(f"{error}. The new shards are in {self._folder}") from None
        try:
            receipt = {"format_version": 1, "files": files + listed}
            self._put(self._receipt_path, receipt)
            self._publish(named, manifest)
        except OSError as error:
            raise OSError(
                f"{self._prefix}* may now mix new shards with older ones, and the other new ones "
                f"are in {self._folder}: {error}"
            ) from error
        if FileSystems.exists(self._folder):  # A bucket has no empty folders.
            _delete([self._folder])
        return list(named)

    def _earlier_shards(self) -> dict[str, int]:
        found = _sizes(self._prefix).items()
        return {path: size for path, size in found if is_shard_of(self._prefix, path)}

    def check_earlier(self, manifest: Manifest | None, *, reads: bool) -> list[_earlier.Listed]:
        """Refuses what the command would, and gives the listings of the shards to be replaced."""
        if self._overwrite:
            return []
        old = _earlier.read_manifest(self._manifest_path) if split_of(self._prefix) else {}
        if manifest is not None:
            if not old and FileSystems.exists(self._manifest_path):
                raise _earlier.refuse_to_lose(self._manifest_path)
            _earlier.require_agreement(self._beside, manifest)
        by_name = defaultdict(list)
        for source in old, _earlier.read_manifest(self._receipt_path):
            for item in source.get("files", []):
                by_name[item["name"]].append(item)
        listed = []
        for path, size in self._earlier_shards().items():
            listed += _earlier.listing_of(path, size, by_name[_name(path)], reads=reads)
        return listed

    def _put(self, path: str, manifest: Manifest) -> None:
        draft = FileSystems.join(self._folder, "manifest")
        _earlier.write_manifest(draft, manifest)
        _replace({draft: path})

    def _publish(self, shards: dict[str, _Shard], manifest: Manifest | None) -> None:
        """Old records go only once new ones stand in their place, and the manifest comes last."""
        waiting = set(map(_name, _sizes(FileSystems.join(self._folder, "shard"))))
        earlier = self._earlier_shards()
        sizes = {_name(path): size for path, size in earlier.items()}
        moves = {each.path: path for path, each in shards.items() if _name(each.path) in waiting}
        for path, shard in shards.items():  # An attempt before this one may have moved some.
            if shard.path not in moves and sizes.get(_name(path)) != shard.size:
                raise FileNotFoundError(f"{shard.path} is missing")
        if (
            split_of(self._prefix)
            and FileSystems.exists(self._manifest_path)
            and (manifest is not None or _lists_any(self._manifest_path, list(earlier)))
        ):
            _delete([self._manifest_path])
        _replace(moves)
        new = set(map(_name, shards))
        _delete([path for path in earlier if _name(path) not in new])
        if manifest is not None:
            self._put(self._manifest_path, manifest)
            _delete([self._receipt_path])

    def _complete(self, total: Manifest, files: list[_earlier.Listed]) -> Manifest:
        written = {"compression": self._compression, "num_shards": len(files), "shuffle": False}
        manifest = total | {
            "split": split_of(self._prefix),
            "records": sum(file["records"] for file in files),
            "settings": total["settings"] | written,
            "files": files,
        }
        for key in ("inputs", "meta_data", "fingerprint"):  # They are true only of one run.
            manifest.pop(key, None)
        return manifest


class _Deal(beam.DoFn):
    def __init__(self, shards: int) -> None:
        self._shards = shards

    def start_bundle(self) -> None:
        self._turns = itertools.count(random.randrange(self._shards))

    def process(self, block: _Block) -> Iterator[tuple[int, _Block]]:
        yield next(self._turns) % self._shards, block


class _WriteBundle(beam.DoFn):
    def __init__(self, sink: Sink) -> None:
        self._sink = sink

    def start_bundle(self) -> None:
        self._writer: _ShardWriter | None = None

    def process(self, block: _Block) -> list[Any]:
        self._writer = self._writer or self._sink.open_writer()
        self._writer.write(block)
        return []

    def finish_bundle(self) -> Iterator[Any]:
        if self._writer is not None:
            yield GlobalWindows.windowed_value(self._writer.close())


def _replace(moves: dict[str, str]) -> None:
    for path in moves.values():
        scheme = FileSystems.get_scheme(path)
        renames_over_files = scheme != "hdfs" if scheme else os.name != "nt"
        if not renames_over_files and FileSystems.exists(path):
            _delete([path])
    FileSystems.rename(list(moves), list(moves.values()))


def _lists_any(manifest_path: str, shards: list[str]) -> bool:
    """A manifest of other files, such as arrays, stays true when the shards are replaced."""
    with FileSystems.open(manifest_path) as file:
        manifest = file.read()
    return any(json.dumps(_name(path)).encode() in manifest for path in shards)


class WriteRecords(beam.PTransform):
    """Writes bytes to TFRecord shards, as beam.io.WriteToTFRecord does, but faster.

    The shards are named `prefix`-00000-of-0000N. With `num_shards` 0, the runner chooses N. Once
    they are in place, an earlier run's shards of that prefix are removed. Other files of such names
    are refused, unless `overwrite` is true. `compression` is "none", "gzip" or "zlib". With
    `made_by`, the transform that made the records, a manifest is written.
    """

    def __init__(
        self,
        prefix: PathLike,
        *,
        num_shards: int = 0,
        compression: str = "none",
        made_by: Converter | None = None,
        overwrite: bool = False,
    ) -> None:
        super().__init__()
        self._sink = Sink(os.fspath(prefix), num_shards, compression, overwrite)
        self._made_by = made_by
        if made_by is not None and not isinstance(made_by, Converter):
            raise TypeError(
                f"made_by takes a transform such as RowsToExamples, not {made_by!r:.200}"
            )
        if made_by is not None and split_of(os.fspath(prefix)) is None:
            raise ValueError(
                "a manifest needs shards named train.tf_record, eval.tf_record or "
                f"predict.tf_record, not {_name(os.fspath(prefix))}"
            )

    def expand(self, payloads: Any) -> Any:
        if self._made_by is not None and self._made_by.manifests is None:
            raise ValueError("made_by must be the very transform that made the records")
        return write_records(payloads, self._sink, getattr(self._made_by, "manifests", None))


def write_records(payloads: Any, sink: Sink, manifests: Any) -> Any:
    frame = beam.ParDo(_Frame()).with_output_types(_Block)
    return sink.write(payloads | "Frame" >> frame, manifests)


def write_lines(lines: Any, sink: Sink) -> Any:
    """As beam.io.WriteToText, which would leave the shards of a run that had more or fewer."""
    encode = beam.Map(lambda line: (1, f"{line}\n".encode()))
    return sink.write(lines | "Encode" >> encode)
