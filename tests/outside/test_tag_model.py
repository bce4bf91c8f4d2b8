"""A trained tagger scores on the records of `tag` what it scores on those of transformers."""

import itertools

import numpy as np
import torch
import transformers

MODEL = "dslim/bert-base-NER"
LENGTH = 24  # The last sentence is cut.
SENTENCES = [
    "Angela/B-PER Merkel/I-PER met engineers of Siemens/B-ORG in Munich/B-LOC .",
    "The U.S./B-LOC team doesn't play in São/B-LOC Paulo/I-LOC #today",
    "Wolfgang/B-PER , a German/B-MISC violinist , left Reykjavík/B-LOC on a cold and unremarkable "
    "morning , and came at long last to Paris/B-LOC .",
]
TAGGED = [[(*item.split("/"), "O")[:2] for item in each.split()] for each in SENTENCES]


def features_of_transformers(numbers):
    encoded = transformers.AutoTokenizer.from_pretrained(MODEL)(
        [[word for word, _ in sentence] for sentence in TAGGED],
        is_split_into_words=True,
        padding="max_length",
        truncation=True,
        max_length=LENGTH,
    )
    labels = [
        [
            -100 if word is None or word == before else numbers[sentence[word][1]]
            for before, word in itertools.pairwise([None, *encoded.word_ids(row)])
        ]
        for row, sentence in enumerate(TAGGED)
    ]
    return {**encoded, "labels": labels}


def score(model, features):
    """The loss, and the share of the entities' words that get their tag."""
    batch = {name: torch.tensor(values).long() for name, values in features.items()}
    with torch.no_grad():
        output = model(**batch)
    is_right = output.logits.argmax(-1) == batch["labels"]
    return output.loss.item(), is_right[batch["labels"] > 0].float().mean().item()


def test_a_trained_model_scores_the_same(wordpiece, tmp_path):
    model = transformers.AutoModelForTokenClassification.from_pretrained(MODEL).eval()
    expected = features_of_transformers(model.config.label2id)
    wordpiece(
        "tag",
        "--eval_file=-",
        f"--model={MODEL}",
        f"--max_seq_length={LENGTH}",
        *("--recipe=run_ner", "--names=huggingface", "--format=npy", f"--output_dir={tmp_path}"),
        stdin="\n".join("".join(f"{word} {tag}\n" for word, tag in each) for each in TAGGED),
    )
    found = {name: np.load(tmp_path / f"eval.{name}.npy").tolist() for name in expected}
    assert found == expected
    ours = score(model, found)
    assert ours == score(model, expected)
    assert ours[1] > 0.8
