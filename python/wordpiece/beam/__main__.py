"""Converts files to TFRecord shards on Apache Beam."""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from wordpiece import _core
from wordpiece.beam._files import FilesToExamples, find_files
from wordpiece.beam._sink import (
    COMPRESSIONS,
    Sink,
    is_shard_of,
    split_of,
    write_lines,
    write_records,
)
from wordpiece.beam._word_counts import count_words_of_files

_LOCAL_RUNNER = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"
_TASKS = {  # The command that each runs, and what it reads.
    "texts": ("classify", "one text to predict on each line"),
    "rows": ("classify", "a table of texts and labels"),
    "tag": ("tag", "tagged words, or texts and spans"),
    "squad": ("squad", "questions and their contexts"),
    "pretrain": ("pretrain", "documents"),
    "words": ("train", "text, whose words are counted for `wordpiece train --word_counts`"),
}
_LINES_AS_A_TABLE = {"header": False, "separator": "none", "quoting": "none", "text": 1}


def _parser(arguments: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m wordpiece.beam", description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    for name, (command, files) in _TASKS.items():
        task = tasks.add_parser(
            name,
            help=files,
            epilog=f"It also takes the flags of `wordpiece {command} --help`, and those of Beam.",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        add = task.add_argument
        add("--input", action="append", required=True, help=f"a file, folder or glob: {files}")
        add("--output", required=True, help="the shards' prefix, such as out/train.tf_record")
        add("--num_shards", type=int, default=0, help="by default the runner chooses")
        add("--overwrite", action="store_true", default=False, help="as in the command")
        if name != "words":
            add("--compression", choices=list(COMPRESSIONS), default="none")
            add("--shares", type=int, help="of the work; by default one for each worker")
            add("--by_file", action="store_true", help="each share reads only files of its own")
            add("--vocab_file", "--vocab", "--model", dest="tokenizer", metavar="NAME")
        if name in ("rows", "tag", "squad"):
            add("--is_training", type=str.lower, choices=["true", "false"], help="has labels")
        if name == "rows":
            add("--float_labels", dest="label_type", action="store_const", const="float")
        for flag in {each.partition("=")[0] for each in arguments if each.startswith("--")}:
            kind = _core.flag_kind(command, flag[2:])
            if kind is not None and flag not in task._option_string_actions:
                options: Any = {"nargs": "?", "const": "true"} if kind == "boolean" else {}
                add(flag, help=argparse.SUPPRESS, **options)
    return parser


def _input_flag(task: str, is_training: bool, split: str | None) -> str:
    if task == "pretrain":
        return "input_file"
    if task == "texts" or not is_training or split == "predict":
        return "predict_file"
    return "eval_file" if split == "eval" and task != "squad" else "train_file"


def _build(pipeline: Any, flags: dict[str, Any]) -> None:
    task, patterns, output, shards = map(flags.pop, ("task", "input", "output", "num_shards"))
    paths = find_files(",".join(patterns).split(",") if task == "pretrain" else patterns)
    for path in paths:
        if is_shard_of(output, path):
            raise ValueError(f"{path} is an input, and would be lost: choose another --output")
    sink = Sink(output, shards, flags.pop("compression", "none"), flags.pop("overwrite"))
    sink.check_earlier(None, reads=False)
    if task == "words":
        write_lines(count_words_of_files(pipeline, paths, flags), sink)
        return
    is_training = flags.pop("is_training", "") != "false"
    flags[_input_flag(task, is_training, split_of(output))] = paths
    defaults: dict[str, Any] = _LINES_AS_A_TABLE if task == "texts" else {}
    convert = FilesToExamples(_TASKS[task][0], **(defaults | flags))
    write_records(pipeline | convert, sink, convert.manifests)


def main() -> None:
    parser = _parser(sys.argv[1:])
    known, for_beam = parser.parse_known_args()
    options = PipelineOptions(for_beam)
    # Beam would only log a mistyped flag, and convert everything with the default.
    if unknown := options.get_all_options(retain_unknown_options=True).keys() - (
        options.get_all_options().keys()
    ):
        parser.error(f"unknown flags: {', '.join(sorted(unknown))}")
    if options.view_as(StandardOptions).runner == "FnApiRunner":
        options.view_as(StandardOptions).runner = _LOCAL_RUNNER  # Beam 2.60 needs its full name.
    pipeline = beam.Pipeline(options=options)
    try:
        _build(pipeline, vars(known))
    except (ValueError, OSError) as error:
        sys.exit(f"wordpiece.beam: {error}")
    result = pipeline.run()
    result.wait_until_finish()
    totals: Counter[str] = Counter()
    ours = beam.metrics.MetricsFilter().with_namespace("wordpiece")
    for counter in result.metrics().query(ours)["counters"]:
        totals[counter.key.metric.name] += counter.result
    print(json.dumps(totals, sort_keys=True))


if __name__ == "__main__":
    main()
