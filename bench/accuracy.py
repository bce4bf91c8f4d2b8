"""Exact match and F1 of a real model, on our windows and decoding and on those of run_squad.py.

Data is SQuAD 1.1 in its published, nested form, such as dev-v1.1.json.
"""

from __future__ import annotations

import argparse
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
import wordpiece
from harness import machine, scratch_folder, table
from huggingface_hub import snapshot_download
from reference import reference_module

MODEL = "distilbert/distilbert-base-cased-distilled-squad"
MAX_SEQ_LENGTH, DOC_STRIDE, MAX_QUERY_LENGTH = 384, 128, 64


class Reader:
    """The model. It runs once for each distinct window, whoever made it."""

    def __init__(self, folder: Path) -> None:
        self.model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder).eval()
        self.known: dict[tuple[int, ...], Any] = {}

    def logits(self, padded_ids: Sequence[int], mask: Sequence[int]) -> Any:
        """Of shape [2, MAX_SEQ_LENGTH]. No span can win in the padding, which is not computed."""
        ids = tuple(map(int, padded_ids[: sum(mask)]))
        if ids not in self.known:
            with torch.inference_mode():
                output = self.model(input_ids=torch.tensor([ids]))
            logits = np.full((2, MAX_SEQ_LENGTH), -1e4, np.float32)
            logits[:, : len(ids)] = torch.cat([output.start_logits, output.end_logits]).numpy()
            self.known[ids] = logits
        return self.known[ids]


def write_sample(source: Path, count: int, target: Path) -> int:
    """Draws questions from the whole file, always the same ones."""
    questions = [
        {"context": paragraph["context"], "qas": [question]}
        for article in json.loads(source.read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for question in paragraph["qas"]
    ]
    sample = random.Random(0).sample(questions, min(count, len(questions)))
    target.write_text(json.dumps({"version": "1.1", "data": [{"paragraphs": sample}]}))
    return len(sample)


def predict_with_wordpiece(data: Path, model: Path, reader: Reader, out: Path) -> int:
    shared = {"predict_file": data, "vocab_file": model, "output_dir": out, "quiet": True}
    wordpiece.squad(
        **shared,
        format="jsonl",
        max_seq_length=MAX_SEQ_LENGTH,
        doc_stride=DOC_STRIDE,
        max_query_length=MAX_QUERY_LENGTH,
    )
    windows = [json.loads(line) for line in (out / "eval.jsonl").read_text().splitlines()]
    logits = [reader.logits(window["input_ids"], window["input_mask"]) for window in windows]
    np.save(out / "logits.npy", logits)
    wordpiece.answers(**shared, logits=out / "logits.npy", manifest=out / "eval.manifest.json")
    return len(windows)


def predict_with_reference(data: Path, model: Path, reader: Reader, out: Path) -> int:
    run_squad = reference_module("run_squad")
    tokenizer = run_squad.tokenization.FullTokenizer(str(model / "vocab.txt"), do_lower_case=False)
    examples = run_squad.read_squad_examples(str(data), is_training=False)
    windows: list[Any] = []
    run_squad.convert_examples_to_features(
        examples, tokenizer, MAX_SEQ_LENGTH, DOC_STRIDE, MAX_QUERY_LENGTH, False, windows.append
    )
    results = [
        run_squad.RawResult(
            each.unique_id, *reader.logits(each.input_ids, each.input_mask).tolist()
        )
        for each in windows
    ]
    out.mkdir()
    files = [str(out / name) for name in ("predictions.json", "nbest.json", "null_odds.json")]
    run_squad.write_predictions(examples, windows, results, 20, 30, False, *files)
    return len(windows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=1, help="for the model")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    model = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))
    reader = Reader(model)

    rows, predictions = [], []
    contenders = {"wordpiece": predict_with_wordpiece, "run_squad.py": predict_with_reference}
    with scratch_folder() as scratch:
        data = Path(scratch, "data.json")
        count = write_sample(arguments.data, arguments.questions, data)
        for name, predict in contenders.items():
            out = Path(scratch, name)
            windows = predict(data, model, reader, out)
            scores = wordpiece.score(data, out / "predictions.json", quiet=True)
            rows.append([name, windows, f"{scores['exact']:.2f}", f"{scores['f1']:.2f}"])
            predictions.append(json.loads((out / "predictions.json").read_bytes()))
    ours, theirs = predictions
    print(f"{MODEL}, {count} questions of {arguments.data.name}\n{machine()}\n")
    print(table(["windows and decoding", "windows", "exact match", "F1"], rows))
    print(f"\n{len(reader.known)} distinct windows")
    print(f"{sum(ours[key] != theirs[key] for key in theirs)} answers differ")


if __name__ == "__main__":
    main()
