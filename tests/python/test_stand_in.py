"""wordpiece.tokenizers, with NumPy alone. tests/outside compares it with `tokenizers`."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from wordpiece.tokenizers import AddedToken, Tokenizer, speed_up

TOKENS = ["[PAD]", "[UNK]", "warm", "bread", "##s"]

# As model2vec writes one: it has no template, and no [CLS] or [SEP].
STATIC = {
    "normalizer": {"type": "BertNormalizer", "lowercase": True},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": None,
    "decoder": None,
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "vocab": {token: number for number, token in enumerate(TOKENS)},
    },
}


@pytest.fixture
def tok():
    return Tokenizer.from_str(json.dumps(STATIC))


def test_it_imports_neither_tokenizers_nor_transformers():
    program = (
        "import sys, wordpiece.tokenizers; print({'tokenizers', 'transformers'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_file_without_a_template(tok):
    encoding = tok.encode("Warm breads now")
    assert (encoding.ids, encoding.word_ids) == ([2, 3, 4, 1], [0, 1, 1, 2])
    assert encoding.offsets == [(0, 4), (5, 10), (10, 11), (12, 15)]
    assert tok.decode(encoding.ids) == "warm bread ##s [UNK]"


def test_a_result_keeps_the_settings_of_its_call(tok):
    tok.enable_truncation(2, stride=1)
    tok.enable_padding("left", pad_id=9, pad_token="_", length=3)
    long, short = tok.encode_batch(["warm breads", "now"])
    tok.no_truncation()
    tok.no_padding()
    tok.add_tokens(["now"])
    long.ids.clear()
    for each in (long, pickle.loads(pickle.dumps(long))):
        assert (each.ids, [window.ids for window in each.overflowing]) == ([9, 2, 3], [[9, 3, 4]])
    assert (short.tokens, short.attention_mask) == (["_", "_", "[UNK]"], [0, 0, 1])


def test_settings_and_attributes_survive_a_pickle(tok):
    tok.enable_truncation(2**40, direction="left")
    tok.add_special_tokens([AddedToken("<e>")])
    tok.owner = "me"
    loaded = pickle.loads(pickle.dumps(tok))
    assert (loaded.owner, loaded.truncation) == ("me", tok.truncation)
    assert loaded.encode("warm<e><E>").ids == [2, 5, 1, 1, 1]


def test_a_pickle_of_format_1_loads():
    state = {"format_version": 1, "json": json.dumps(STATIC), "attributes": {"threads": 1}}
    start = b"cwordpiece.tokenizers\nTokenizer\n)\x81"
    loaded = pickle.loads(start + pickle.dumps(state, protocol=0)[:-1] + b"b.")
    assert (loaded.encode("breads").ids, loaded.threads) == ([3, 4], 1)


def test_threads_lose_no_added_token(tok):
    def add_and_encode(word):
        tok.add_tokens([word])
        return tok.encode(word).ids

    words = [f"word{number}x" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(add_and_encode, words))
    assert found == [[tok.token_to_id(word)] for word in words]
    assert sorted(found) == [[number] for number in range(5, 205)]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda tok: Tokenizer(None), TypeError, "from_file"),
        (lambda tok: Tokenizer.from_str("{"), ValueError, "tokenizer.json"),
        (lambda tok: Tokenizer.from_str('{"model": {"type": "BPE"}}'), ValueError, "BPE"),
        (
            lambda tok: Tokenizer.from_str(json.dumps(STATIC | {"truncation": {"stride": 0}})),
            ValueError,
            "max_length",
        ),
        (lambda tok: tok.encode(["a", "b"]), TypeError, "one text"),
        (lambda tok: tok.encode("a", is_pretokenized=True), TypeError, "list"),
        (lambda tok: tok.encode_batch("a"), TypeError, "list"),
        (lambda tok: tok.encode_batch(["a", None]), TypeError, "input 1"),
        (lambda tok: tok.add_tokens("abc"), TypeError, "list"),
        (lambda tok: tok.enable_truncation(0), ValueError, "at least 1"),
        (lambda tok: tok.enable_truncation(4, stride=5), ValueError, "stride"),
        (lambda tok: tok.enable_truncation(4, strategy="both"), ValueError, "only_first"),
        (lambda tok: tok.enable_padding("up"), ValueError, "left"),
        (lambda tok: setattr(tok.normalizer, "lowercase", False), AttributeError, "whole new"),
        (lambda tok: speed_up("a name"), TypeError, "speed_up takes"),
    ],
)
def test_mistakes(tok, call, kind, message):
    with pytest.raises(kind, match=message):
        call(tok)
    assert tok.encode("Warm bread warm bread warm").ids == [2, 3, 2, 3, 2]
