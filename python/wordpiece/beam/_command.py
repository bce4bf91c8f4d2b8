# mypy: disallow-subclassing-any=False
"""A `wordpiece` command that travels with a pipeline, and the step that runs it on the workers.

All rules about input, labels and records are the command's. See wp_share in lib/job/job.h.
"""

from __future__ import annotations

import json
import logging
import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.options.pipeline_options import TypeOptions

from wordpiece import _core
from wordpiece._jobs import spell_flags
from wordpiece._model import PathLike
from wordpiece._tokenizer import Tokenizer

Manifest = dict[str, Any]
Result = list[bytes] | Manifest | bytes  # Records, and at the end a manifest or what is printed.

# They are about the files that a command writes, and a share writes none.
_OUTPUT_FLAGS = {"output_dir", "output_file", "format", "compression", "num_shards"}
_OUTPUT_FLAGS |= {"pad_to_batch", "shuffle", "eval_fraction"}


class Command:
    def __init__(
        self, name: str, tokenizer: Tokenizer | PathLike | None, flags: dict[str, Any]
    ) -> None:
        if refused := _OUTPUT_FLAGS & flags.keys():
            raise ValueError(f"a conversion on Beam does not take {', '.join(sorted(refused))}")
        self.name = name
        self._model = None
        if isinstance(tokenizer, Tokenizer):
            self._model = tokenizer._model.files
            rules = tokenizer._model.rules._asdict()
            flags = {"vocab_file": tokenizer._model.name, **rules, **flags}
        elif tokenizer is not None:
            self._model = _core.find_files(os.fsencode(tokenizer))
            flags = {"vocab_file": tokenizer, **flags}
        # The runner keeps the cores busy. The command requires a folder, but does not touch it.
        flags = {"threads": 1, "output_dir": "beam", **flags}
        self._flags: list[tuple[str | None, bytes]] = [*spell_flags(name, flags, {})]
        _core.check_flags(name, self._flags)

    def run(
        self,
        input_flag: str | None,
        paths: Sequence[str],
        *,
        share: int = 0,
        shares: int = 1,
        first_number: int = 0,
        number_step: int = 1,
        row_ids: Sequence[int] | None = None,
        reword: Callable[[str], str] = str,
    ) -> Iterator[Result]:
        """Gives records as they are made, and logs warnings and the report after `reword`."""
        flags = [*self._flags, *((input_flag, os.fsencode(path)) for path in paths)]
        ids = None if row_ids is None else array("q", row_ids).tobytes()
        events: list[tuple[str, str, bytes]] = []
        made: Queue[list[bytes] | str | None] = Queue(maxsize=2)
        stop = bytearray(1)

        def work() -> None:
            try:
                part = (share, shares, first_number, number_step, ids, self._model, made.put)
                _core.run_job(self.name, flags, {}, events, stop, part)
            finally:
                made.put(None)

        with ThreadPoolExecutor(1) as thread:
            outcome = thread.submit(work)
            items = iter(made.get, None)
            try:
                for item in items:
                    if isinstance(item, str):
                        _log(item, reword)
                    else:
                        yield item
            finally:
                stop[0] = 1
                for _ in items:  # If a later step has failed, the job is waiting for room.
                    pass
        outcome.result()
        for kind, _split, data in events:
            if kind == "warning":
                _log(data.decode(errors="replace"), reword)
            elif kind == "manifest":
                # `wordpiece answers` goes by the command's name, and needs the command's order.
                yield json.loads(data) | {"command": f"beam {self.name}"}
            elif kind == "output":
                yield data


def _log(lines: str, reword: Callable[[str], str]) -> None:
    for line in filter(None, lines.split("\n")):
        logging.getLogger("wordpiece").warning("%s", reword(line))


def require_alike(first: Manifest, second: Manifest) -> None:
    for key in ("labels", "features"):
        if first.get(key) != second.get(key):
            raise ValueError(
                f"the {key} depend on the rows, and no worker sees them all: give labels, "
                f"label_type or max_seq_length. Some rows have {second.get(key)!s:.400}"
            )


def count(**counts: int) -> None:
    for name, value in counts.items():
        if value:
            Metrics.counter("wordpiece", name).inc(value)


def _route(element: Any, convert: Callable[[Any], Iterator[Result]]) -> Iterator[Any]:
    for result in convert(element):
        if isinstance(result, dict):
            count(examples=result["examples"], records=result["records"])
            count(**{"truncated": result.get("truncated_examples", 0), **result["reasons"]})
            yield beam.pvalue.TaggedOutput("manifests", result)
        else:
            yield result


def _check_default_fit(manifests: list[Manifest]) -> Iterator[Manifest]:
    """Only a run that names no model counts its continuations."""
    if manifests and "continuations" in manifests[0]:
        counts = ("tokens", "unknown_tokens", "continuations")
        _core.check_default_fit(*(sum(each[name] for each in manifests) for name in counts))
    for manifest in manifests:
        yield {key: value for key, value in manifest.items() if key != "continuations"}


def _judge_together(manifests: Any) -> Any:
    """One share or batch may hold just the odd documents, or too few words to tell by."""
    if manifests.is_bounded:
        in_one_window = manifests | "AllRuns" >> beam.WindowInto(beam.window.GlobalWindows())
        groups = in_one_window | "GatherRuns" >> beam.combiners.ToList()
    else:
        groups = manifests | "EachRun" >> beam.Map(lambda manifest: [manifest])
    return groups | "CheckFit" >> beam.FlatMap(_check_default_fit)


class _AsBatches(beam.DoFn):
    """Beam takes these lists apart only for a step that needs the records singly."""

    def get_output_batch_type(self, input_element_type: Any) -> Any:
        return beam.typehints.List[bytes]

    def infer_output_type(self, input_type: Any) -> Any:
        return bytes

    @beam.DoFn.yields_batches  # type: ignore[untyped-decorator]
    def process(self, records: list[bytes]) -> Iterator[list[bytes]]:
        yield records


class Converter(beam.PTransform):
    manifests: Any = None  # Once it is applied: those of the command's runs, for WriteRecords.

    def convert(self, work: Any, convert: Callable[[Any], Iterator[Result]]) -> Any:
        step = beam.FlatMap(lambda element: _route(element, convert)).with_output_types(Any)
        lists, manifests = work | "Convert" >> step.with_outputs("manifests", main="lists")
        self.manifests = _judge_together(manifests)
        # This check wraps each DoFn in one that knows nothing of batches.
        is_checked = work.pipeline.options.view_as(TypeOptions).runtime_type_check
        singly = beam.FlatMap(lambda records: records) if is_checked else beam.ParDo(_AsBatches())
        return lists | "Records" >> singly.with_output_types(bytes)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"manifests": None}  # Beam cannot pickle a PCollection.
