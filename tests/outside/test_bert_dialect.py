"""The `bert` dialect against tokenization.py of google-research/bert, as PyPI packages it."""

import random
from pathlib import Path

import pytest
from c_library import BERT, Encoder
from hard_text import every_character, random_text, write_revealing_vocab
from reference import reference_module

VOCABULARIES = Path(__file__).resolve().parents[2] / "vocab"


def reference_ids(vocab_file, lower_case):
    tokenizer = reference_module("tokenization").FullTokenizer(str(vocab_file), lower_case)
    return lambda text: tokenizer.convert_tokens_to_ids(tokenizer.tokenize(text))


@pytest.fixture(scope="module")
def revealing_vocab(tmp_path_factory):
    path = tmp_path_factory.mktemp("revealing") / "vocab.txt"
    write_revealing_vocab(path)
    return path


@pytest.mark.parametrize(
    ("lower_case", "pattern"),
    [(False, "a@b"), (True, "a@b @Σ Α@Σ ΑΣ@ ΑΣ@Α \U0001d16d@\U0001d165")],
)
def test_every_code_point(wordpiece_path, revealing_vocab, lower_case, pattern):
    ours = Encoder(wordpiece_path, revealing_vocab, BERT, lower_case=lower_case)
    theirs = reference_ids(revealing_vocab, lower_case)
    for line in every_character(pattern):
        assert ours.ids(line) == theirs(line), ascii(line)


@pytest.mark.parametrize("lower_case", [False, True])
@pytest.mark.parametrize("name", ["bert-base-uncased", "bert-base-multilingual-cased", "revealing"])
def test_random_text(wordpiece_path, revealing_vocab, name, lower_case):
    path = revealing_vocab if name == "revealing" else VOCABULARIES / f"{name}.txt"
    ours = Encoder(wordpiece_path, path, BERT, lower_case=lower_case)
    theirs = reference_ids(path, lower_case)
    seeded = random.Random(f"{name} {lower_case}")
    for number in range(5000):
        text = random_text(seeded, 3000 if number % 500 == 0 else 30)
        assert ours.ids(text) == theirs(text), ascii(text)
