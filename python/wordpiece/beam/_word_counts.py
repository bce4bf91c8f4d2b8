# mypy: disallow-subclassing-any=False
"""Texts to the lines that `wordpiece train --word_counts` reads, as `train` itself counts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from wordpiece.beam._command import Command, Result, count
from wordpiece.beam._elements import BYTES_A_BATCH, json_line, run_on_lines
from wordpiece.beam._files import readable, spread


def _counter(flags: dict[str, Any]) -> Command:
    return Command("train", None, {"vocab_size": 1, **flags})  # A share stops after counting.


def _parse(printed: Iterable[Result]) -> list[tuple[str, int]]:
    lines = b"".join(part for part in printed if isinstance(part, bytes)).split(b"\n")[:-1]
    counts = [(word.decode(), int(times)) for word, times in (x.split(b"\t") for x in lines)]
    count(words=sum(times for _, times in counts))
    return counts


def _add_up(counts: Any) -> Any:
    spell = beam.MapTuple(lambda word, times: f"{word}\t{times}").with_output_types(str)
    return counts | beam.CombinePerKey(sum) | "Format" >> spell


def count_words_of_files(begin: Any, paths: list[str], flags: dict[str, Any]) -> Any:
    command = _counter(flags)

    def count_file(path: str) -> Iterator[tuple[str, int]]:
        with readable([path]) as local:
            yield from _parse(command.run(None, local))

    return _add_up(spread(begin, paths) | "Count" >> beam.FlatMap(count_file))


def _spell(text: object) -> bytes:
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"CountWords takes str or bytes, not {text!r:.200}")
    return json_line({"text": text})


class CountWords(beam.PTransform):
    """Texts (str or bytes) to a line for each distinct word: the word, a tab and its count.

    It takes the flags of `wordpiece train` that split words: do_lower_case, strip_accents and
    split_cjk. Write the lines with beam.io.WriteToText, and give `train` the same flags.
    """

    def __init__(self, **flags: Any) -> None:
        super().__init__()
        self._command = _counter(flags | {"text": "text"})

    def expand(self, texts: Any) -> Any:
        command = self._command

        def count_batch(lines: list[bytes]) -> Iterator[tuple[str, int]]:
            count(examples=len(lines))
            yield from _parse(run_on_lines(command, None, lines))

        return _add_up(
            texts
            | "Spell" >> beam.Map(_spell)
            | beam.BatchElements(BYTES_A_BATCH, BYTES_A_BATCH, element_size_fn=len)
            | "Count" >> beam.FlatMap(count_batch)
        )
