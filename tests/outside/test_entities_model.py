"""With a trained tagger, our entities are those of transformers' pipeline."""

import json

import numpy as np
import pytest
import torch
import transformers
import wordpiece

MODEL = "dslim/bert-base-NER"
TEXTS = [
    "Angela Merkel met engineers of Siemens AG in Munich.",
    "😀 The U.S. team doesn't play in São Paulo, says Zoë O'Neill-Smith.",
    "Wolfgang, a German violinist, left Reykjavík for Tiruchirappalli (India) with Air France-KLM.",
    "nothing here",
]


def test_the_command_and_the_library_agree_with_the_pipeline(tmp_path):
    pipeline = transformers.pipeline("ner", MODEL, aggregation_strategy="first", device="cpu")
    expected = [
        [
            (e["entity_group"], e["start"], e["end"], pytest.approx(e["score"], abs=1e-4))
            for e in row
        ]
        for row in pipeline(TEXTS)
    ]
    assert sum(map(len, expected)) > 8

    data = tmp_path / "texts.jsonl"
    data.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    files = {"predict_file": data, "output_dir": tmp_path, "quiet": True}
    wordpiece.tag(**files, model=MODEL, format="npy", names="huggingface", max_seq_length=48)
    names = ("input_ids", "attention_mask")
    batch = {name: torch.tensor(np.load(tmp_path / f"predict.{name}.npy")) for name in names}
    with torch.no_grad():
        logits = pipeline.model(**batch).logits

    wordpiece.answers(**files, logits=logits)
    lines = map(json.loads, (tmp_path / "predictions.jsonl").read_text().splitlines())
    keys = ("label", "start", "end", "score")
    assert [[tuple(map(e.get, keys)) for e in line["entities"]] for line in lines] == expected
    found = wordpiece.Tokenizer.from_pretrained(MODEL).entities(TEXTS, logits)
    assert [[(e.label, e.start, e.end, e.score) for e in row] for row in found] == expected
