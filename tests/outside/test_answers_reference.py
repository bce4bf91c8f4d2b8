"""`answers` against write_predictions of run_squad.py, on random logits."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from reference import reference_module

VOCAB = str(Path(__file__).parents[2] / "vocab/bert-base-uncased.txt")
FILES = ["predictions.json", "nbest_predictions.json", "null_odds.json"]


@pytest.mark.parametrize("version_2", [False, True])
@pytest.mark.parametrize("decimals", [1, 9])  # With one, scores often tie.
def test_same_spans(wordpiece, tmp_path, monkeypatch, version_2, decimals):
    run_squad = reference_module("run_squad")
    settings = SimpleNamespace(
        version_2_with_negative=version_2, null_score_diff_threshold=0.0, verbose_logging=False
    )
    monkeypatch.setattr(run_squad, "FLAGS", settings)
    tokenizer = reference_module("tokenization").FullTokenizer(VOCAB, True)
    draw = random.Random(decimals)
    words = [word for word in list(tokenizer.vocab)[2000:2040] if word.isalpha()]

    def text(least, most):
        return " ".join(draw.choices(words, k=draw.randint(least, most)))

    paragraphs = [
        {"context": text(20, 200), "qas": [{"id": str(i), "question": text(1, 12)}]}
        for i in range(150)
    ]
    data = tmp_path / "dev.json"
    data.write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    examples = run_squad.read_squad_examples(str(data), False)
    features = []
    run_squad.convert_examples_to_features(examples, tokenizer, 64, 16, 8, False, features.append)
    logits = np.random.default_rng(1).normal(size=(len(features), 2, 64)).round(decimals)
    results = [
        run_squad.RawResult(feature.unique_id, *row.tolist())
        for feature, row in zip(features, logits, strict=True)
    ]
    paths = [str(tmp_path / name) for name in FILES]
    run_squad.write_predictions(examples, features, results, 20, 30, True, *paths)

    np.save(tmp_path / "logits.npy", logits)
    flags = "--max_seq_length=64 --doc_stride=16 --max_query_length=8 --logits=logits.npy"
    flags += " --vocab_file=bert-base-uncased"
    flags += f" --predict_file=dev.json --output_dir=out --version_2_with_negative={version_2}"
    wordpiece("answers", *flags.split(), cwd=tmp_path)

    def both(name):
        return [json.loads((folder / name).read_text()) for folder in (tmp_path / "out", tmp_path)]

    ours, theirs = both("predictions.json")
    assert ours == theirs
    ours, theirs = both("nbest_predictions.json")
    for key, expected in theirs.items():
        for answer, entry in zip(ours[key], expected, strict=True):
            assert {name: answer[name] for name in entry} == pytest.approx(entry)
    if version_2:
        ours, theirs = both("null_odds.json")
        assert ours == theirs
