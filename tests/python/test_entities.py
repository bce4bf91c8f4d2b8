"""Tokenizer.entities."""

import json

import numpy as np
import pytest
import wordpiece
from wordpiece import Entity

TAGS = ["O", "B-PER", "I-PER"]
TEXT = "😀 Zoë Lovelace wrote"


def logits_for(encoding):
    tags = {1: 1, 2: 2}
    rows = range(len(encoding["input_ids"]))
    return 50 * np.eye(3)[[[tags.get(word, 0) for word in encoding.word_ids(i)] for i in rows]]


@pytest.mark.parametrize("side", ["left", "right"])
def test_offsets_count_characters_on_either_side_of_padding(side):
    tokenizer = wordpiece.Tokenizer()
    tokenizer.padding_side = side
    texts = [TEXT, "by Ada", ""]
    assert tokenizer.entities(texts, logits_for(tokenizer(texts, padding=True)), TAGS) == [
        [Entity("PER", "Zoë Lovelace", 2, 14, 1.0)],
        [Entity("PER", "Ada", 3, 6, 1.0)],
        [],
    ]


def test_one_text_takes_the_models_tags_and_may_have_been_truncated(tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nzoe\n")
    (tmp_path / "config.json").write_text(json.dumps({"id2label": dict(enumerate(TAGS))}))
    tokenizer = wordpiece.Tokenizer(tmp_path)
    logits = logits_for(tokenizer([TEXT], truncation=True, max_length=4))
    assert tokenizer.entities(TEXT, logits) == [Entity("PER", "Zoë", 2, 5, 1.0)]
    assert tokenizer.entities(TEXT, logits[0]) == tokenizer.entities(TEXT, logits)


@pytest.mark.parametrize(
    ("shape", "tags", "message"),
    [
        ((8, 3), (), "no id2label"),
        ((8, 2), TAGS, "2 logits, but there are 3 tags"),
        ((2, 8, 3), TAGS, "need the shape"),
        ((1, 3), TAGS, "special tokens"),
        ((0, 3), TAGS, "special tokens|max_length"),
    ],
)
def test_logits_that_do_not_fit_are_refused(shape, tags, message):
    with pytest.raises(ValueError, match=message):
        wordpiece.Tokenizer().entities(TEXT, np.zeros(shape), tags)
