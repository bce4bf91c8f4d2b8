"""`score` gives the figures of seqeval, scikit-learn and SciPy, on seeded random predictions."""

import json

import numpy as np
import pytest
import scipy.stats
import seqeval.metrics
import sklearn.metrics

ROWS = 300


@pytest.fixture
def run(wordpiece, tmp_path):
    def convert_answer_and_score(command, rows, logits, *flags):
        (tmp_path / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        np.save(tmp_path / "logits.npy", logits)
        files = ["--predict_file=data.jsonl", "--output_dir=."]
        model = "--model=bert-base-uncased"
        wordpiece(command, "--train_file=data.jsonl", *files, model, *flags, cwd=tmp_path)
        wordpiece("answers", *files, "--logits=logits.npy", cwd=tmp_path)
        return json.loads(
            wordpiece("score", "data.jsonl", "predictions.jsonl", cwd=tmp_path).stdout
        )

    return convert_answer_and_score


def percent(share):
    return pytest.approx(100 * share, abs=1e-9)


def assert_each(ours, report):
    for name, found in ours.items():
        assert found["support"] == report[name]["support"]
        for key, theirs in {"precision": "precision", "recall": "recall", "f1": "f1-score"}.items():
            assert found[key] == percent(report[name][theirs])


@pytest.mark.parametrize(
    "names",
    [
        ["O", "B-PER", "I-PER", "B-creative-work", "I-creative-work"],
        ["O", *(f"{position}-{kind}" for position in "BIES" for kind in "XY")],
        ["O", "B", "I"],
    ],
)
def test_tags(run, names):
    rng = np.random.default_rng(1)
    truth = rng.integers(len(names), size=(ROWS, 14))  # Also in orders that no scheme allows.
    logits = rng.normal(size=(ROWS, 16, len(names)))
    logits[:, 1:-1] += 2 * np.eye(len(names))[truth]
    actual, predicted = (np.array(names)[x].tolist() for x in (truth, logits.argmax(-1)[:, 1:-1]))
    rows = [{"tokens": ["a"] * 14, "tags": tags} for tags in actual]
    ours = run("tag", rows, logits, "--max_seq_length=16", "--labels=" + ",".join(names))
    report = seqeval.metrics.classification_report(actual, predicted, output_dict=True)
    assert set(ours["types"]) == {name for name in report if not name.endswith(" avg")}
    assert_each({**ours["types"], "micro avg": ours}, report)
    assert ours["accuracy"] == percent(seqeval.metrics.accuracy_score(actual, predicted))


@pytest.mark.filterwarnings("ignore:.*ill-defined")
@pytest.mark.parametrize("classes", [2, 5])
def test_classes(run, classes):
    rng = np.random.default_rng(classes)
    actual = rng.integers(classes, size=ROWS)
    logits = rng.normal(size=(ROWS, classes)) + np.eye(classes)[actual]
    logits[:, 4:] = -np.inf  # A class that is never predicted.
    predicted = logits.argmax(-1)
    ours = run("classify", [{"text": "a", "label": int(each)} for each in actual], logits)
    report = sklearn.metrics.classification_report(actual, predicted, output_dict=True)
    assert len(ours["classes"]) == classes
    assert_each(ours["classes"], report)
    assert ours["accuracy"] == percent(report["accuracy"])
    assert ours["macro_f1"] == percent(report["macro avg"]["f1-score"])
    assert ours["matthews"] == percent(sklearn.metrics.matthews_corrcoef(actual, predicted))


def test_sets(run):
    rng = np.random.default_rng(2)
    actual = rng.random((ROWS, 4)) < 0.3
    logits = rng.normal(size=(ROWS, 4)) + 2 * actual - 1
    rows = [{"text": "a", "label": np.flatnonzero(each).tolist()} for each in actual]
    ours = run("classify", rows, logits, "--multi_label")
    assert ours["accuracy"] == percent(sklearn.metrics.accuracy_score(actual, logits > 0))
    for average in ("macro", "micro"):
        expected = sklearn.metrics.f1_score(actual, logits > 0, average=average)
        assert ours[f"{average}_f1"] == percent(expected)


def test_floats_with_ties(run):
    rng = np.random.default_rng(3)
    actual = rng.integers(20, size=ROWS) / 4
    predicted = np.round(8 * (actual + rng.normal(size=ROWS))) / 8
    ours = run("classify", [{"text": "a", "label": each} for each in actual], predicted)
    assert ours["pearson"] == percent(scipy.stats.pearsonr(actual, predicted).statistic)
    assert ours["spearman"] == percent(scipy.stats.spearmanr(actual, predicted).statistic)
