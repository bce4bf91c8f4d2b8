"""Tokenizer's added tokens and saved folders. tests/outside compares them with transformers."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from wordpiece import Tokenizer

SIZE = 30522


def test_added_tokens_are_found_and_survive_pickling_and_saving(tmp_path):
    tok = Tokenizer()
    earlier = tok("covid")
    assert tok.add_tokens(["COVID", "COVID", ""]) == 1
    assert tok.add_special_tokens({"additional_special_tokens": ["<e1>"], "pad_token": "<p>"}) == 2
    assert tok.add_tokens("COVID") == 0
    assert earlier.tokens() == ["[CLS]", "co", "##vid", "[SEP]"]
    tok.save_pretrained(tmp_path)
    for each in (tok, pickle.loads(pickle.dumps(tok)), Tokenizer(tmp_path)):
        ids = each("<e1>Covid", padding="max_length", max_length=5).input_ids
        assert ids == [101, SIZE + 1, SIZE, 102, SIZE + 2]
        assert (len(each), each.vocab_size) == (SIZE + 3, SIZE)
        assert each.get_special_tokens_mask(ids, already_has_special_tokens=True) == [1, 1, 0, 1, 1]


def test_the_tokens_of_an_old_folder_keep_their_ids(tmp_path):
    Tokenizer().save_pretrained(tmp_path)
    (tmp_path / "added_tokens.json").write_text(json.dumps({"covid": SIZE}))
    named = {"bos_token": {"content": "[BOS]"}, "additional_special_tokens": ["<e1>"]}
    (tmp_path / "special_tokens_map.json").write_text(json.dumps(named))
    tok = Tokenizer(tmp_path)
    before = tok.encode("covid [BOS] <e1>")
    tok.add_special_tokens({"additional_special_tokens": ["<e2>"]}, False)
    assert tok.encode("covid [BOS] <e1><e2>") == [*before[:-1], SIZE + 3, 102]
    assert tok.additional_special_tokens == ["<e1>", "<e2>"]


def test_a_pickle_of_the_first_release_takes_tokens():
    tok = pickle.loads((Path(__file__).parent / "tokenizer-format-1.pickle").read_bytes())
    size = len(tok)
    tok.add_tokens("zzz")
    assert pickle.loads(pickle.dumps(tok)).encode("zzz", add_special_tokens=False) == [size]


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        (lambda tok: tok.add_tokens(["fine", None]), TypeError, "NoneType"),
        (lambda tok: tok.add_tokens(["fine", "x" * 2000]), ValueError, "bytes"),
        (lambda tok: tok.add_special_tokens({"cls_token": "<s>"}), ValueError, "cls_token"),
        (lambda tok: tok.add_special_tokens({"pad": "<p>"}), ValueError, "'pad'"),
        (lambda tok: tok.add_special_tokens({"extra_special_tokens": "<e>"}), TypeError, "list"),
    ],
)
def test_a_refused_token_changes_nothing(change, kind, message):
    tok = Tokenizer()
    with pytest.raises(kind, match=message):
        change(tok)
    assert pickle.dumps(tok) == pickle.dumps(Tokenizer())


@pytest.mark.parametrize("listed", [["[unused1]"], {"entity_token": "[unused1]"}])
def test_extra_special_tokens_are_special(tmp_path, listed):
    Tokenizer().save_pretrained(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"extra_special_tokens": listed}))
    assert 2 in Tokenizer(tmp_path).all_special_ids


def test_decode_takes_a_batch():
    tok = Tokenizer()
    ragged = tok(["red fox", "fox"], add_special_tokens=False)
    assert tok.decode(ragged.input_ids) == ["red fox", "fox"]
    assert tok.decode(ragged.convert_to_tensors("np").input_ids) == ["red fox", "fox"]
    assert tok.decode(np.array([[101, 4419], [4419, 0]]), skip_special_tokens=True) == ["fox"] * 2
    assert tok.decode([]) == ""


def test_saving_leaves_config_json_to_the_model(tmp_path):
    Tokenizer().save_pretrained(source := tmp_path / "source")
    (source / "tokenizer_config.json").unlink()
    (source / "config.json").write_text(json.dumps({"model_type": "distilbert"}))
    Tokenizer(source).save_pretrained(saved := tmp_path / "saved")
    assert {path.name for path in saved.iterdir()} == {"vocab.txt", "tokenizer_config.json"}
    assert list(Tokenizer(saved)("fox")) == ["input_ids", "attention_mask"]


def test_from_pretrained_takes_the_keywords_of_transformers(tmp_path):
    tok = Tokenizer.from_pretrained(
        "bert-base-uncased",
        cache_dir=tmp_path,
        revision="main",
        token=False,
        tokenize_chinese_chars=False,
        additional_special_tokens=["<e1>"],
    )
    assert tok.tokenize("東京<e1>") == ["東", "##京", "<e1>"]


def test_threads_lose_no_added_token():
    tok = Tokenizer()
    words = [f"<{number}>" for number in range(20)]

    def add(word):
        if len(word) % 2:
            return tok.add_tokens(word)
        return tok.add_special_tokens({"additional_special_tokens": [word]}, False)

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(add, words)) == 20
    assert sorted(tok.encode("".join(words), add_special_tokens=False)) == [*range(SIZE, SIZE + 20)]
    assert sorted(tok.additional_special_tokens) == words[10:]
