"""A real model's answers, by our windows and decoding and by those of run_squad.py."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
import wordpiece
from huggingface_hub import snapshot_download
from reference import reference_module

MODEL = "distilbert/distilbert-base-cased-distilled-squad"
MAX_SEQ_LENGTH, DOC_STRIDE, MAX_QUERY_LENGTH = 384, 128, 64


def download() -> Path:
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))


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
    logits = [reader.logits(window["input_ids"], window["attention_mask"]) for window in windows]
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
