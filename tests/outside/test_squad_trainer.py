"""Trainer drops the columns that its model does not name, so they must have the right names."""

import json

import datasets
import numpy as np
import torch
import transformers
import wordpiece

MODEL = "distilbert/distilbert-base-cased-distilled-squad"
CONTEXT = "The lighthouse at Skagen was built in 1858 by Niels Nebelong. It is 46 metres tall."
ANSWERS = {
    "When was the lighthouse built?": "1858",
    "Who built the lighthouse?": "Niels Nebelong",
    "How tall is the lighthouse?": "46 metres",
}


def test_parquet_with_default_flags_gives_trainer_the_models_own_logits(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(MODEL).eval()
    rows = [{"id": question, "question": question, "context": CONTEXT} for question in ANSWERS]
    questions = tmp_path / "questions.jsonl"
    questions.write_text("\n".join(map(json.dumps, rows)))
    out = tmp_path / "out"
    shared = {"predict_file": questions, "output_dir": out, "quiet": True}
    wordpiece.squad(**shared, model=MODEL, format="parquet")

    records = datasets.Dataset.from_parquet(str(out / "eval.parquet"), cache_dir=str(tmp_path))
    arguments = transformers.TrainingArguments(str(tmp_path / "run"), report_to=[], use_cpu=True)
    starts, ends = transformers.Trainer(model, arguments).predict(records).predictions

    # Without a mask, the model attends to the padding, and every logit moves.
    for question, found in zip(ANSWERS, starts, strict=True):
        with torch.no_grad():
            expected = model(**tokenizer(question, CONTEXT, return_tensors="pt")).start_logits[0]
        np.testing.assert_allclose(found[: len(expected)], expected, atol=1e-3)

    np.save(tmp_path / "logits.npy", np.stack([starts, ends], axis=1))
    wordpiece.answers(**shared, logits=tmp_path / "logits.npy", manifest=out / "eval.manifest.json")
    assert json.loads((out / "predictions.json").read_text()) == ANSWERS
