"""What the extension's short cuts must not change: lists, blocks of texts, errors and signals."""

import gc
import itertools
import os
import pickle
import random
import signal
import subprocess
import sys
import sysconfig
import time

import numpy as np
import pytest
from wordpiece import Tokenizer


@pytest.fixture(scope="module")
def tok():
    return Tokenizer()


def random_texts(seed, count):
    draw = random.Random(seed)
    words = ["the", "Foxes", "naïve", "東京", "[SEP]", "", "😀", "unaffable"]
    return [" ".join(draw.choices(words, k=draw.randrange(20))) for _ in range(count)]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("paired", [False, True])
def test_lists_equal_arrays_however_much_is_padding(tok, side, special, paired):
    texts = random_texts(1, 300), random_texts(2, 300) if paired else None
    options = {
        "add_special_tokens": special,
        "padding_side": side,
        "return_special_tokens_mask": True,
        "return_offsets_mapping": True,
    }
    arrays = tok(*texts, padding=True, return_tensors="np", **options)
    padded, bare = tok(*texts, padding=True, **options), tok(*texts, **options)
    for name, array in arrays.items():
        assert np.array_equal(array, padded[name]), name
        for row, mask, found in zip(array, arrays.attention_mask, bare[name], strict=True):
            assert row[mask == 1].tolist() == np.array(found).tolist(), name


def test_encode_equals_the_call(tok):
    for text, special in itertools.product([*random_texts(3, 100), "a b " * 3000], [False, True]):
        assert tok.encode(text, None, special) == tok(text, add_special_tokens=special).input_ids


def test_each_row_is_its_own_list_that_the_collector_tracks(tok):
    result = tok(["a b c"] * 1000, padding="max_length", max_length=32)
    rows = [row for field in result.values() for row in field]
    assert len(set(map(id, rows))) == 3000
    assert all(map(gc.is_tracked, rows))
    assert gc.isenabled()


def test_an_offset_may_be_larger_than_any_id(tok):
    result = tok(" " * 40000 + "a", return_offsets_mapping=True)
    assert result.offset_mapping == [(0, 0), (40000, 40001), (0, 0)]


EVERY_CODE_POINT = """
import numpy as np, wordpiece
tok = wordpiece.Tokenizer("bert-base-multilingual-cased")
codes = range(0x110000)
texts = [" ".join(map(chr, codes[at : at + 37])) for at in codes[::37]]
encoded = [text.translate(dict.fromkeys(range(0xD800, 0xE000), 0xFFFD)).encode()
           if 0xD700 < ord(text[0]) < 0xE000 else text.encode() for text in texts]
results = (tok.encode_flat(each, return_offsets=True) for each in (texts, encoded))
assert all(map(np.array_equal, *results))
"""


@pytest.mark.parametrize("tier", [{}, {"WORDPIECE_TIER": "portable"}], ids=["best", "portable"])
def test_each_kernel_makes_the_utf8_that_python_does(tier):
    subprocess.run([sys.executable, "-c", EVERY_CODE_POINT], env=os.environ | tier, check=True)


class Shouting(Tokenizer):
    def __call__(self, text, *arguments, **options):
        return super().__call__(f"{text}!", *arguments, **options)


def test_a_subclass_overrides_the_call_and_pickles():
    tok = pickle.loads(pickle.dumps(Shouting()))
    assert tok("a").input_ids == tok.encode("a", truncation=True) == [101, 1037, 999, 102]


def test_a_changed_setting_applies_to_the_next_call():
    tok = Tokenizer()
    assert tok(["a", ""], padding=True).attention_mask[1] == [1, 1, 0]
    tok.padding_side = "left"
    tok.model_input_names.remove("token_type_ids")
    assert tok(["a", ""], padding=True) == {
        "input_ids": [[101, 1037, 102], [0, 101, 102]],
        "attention_mask": [[1, 1, 1], [0, 1, 1]],
    }


@pytest.mark.parametrize("threads", [1, 2])
def test_flat_arrays_grow_when_later_texts_are_longer(tok, threads):
    texts = ["a"] * 40000 + ["é." * 100_000] * 12 + ["b"] * 40000
    ids, starts, offsets = tok.encode_flat(texts, threads, return_offsets=True)
    assert np.array_equal(ids, [1037] * 40000 + [1041, 1012] * 1_200_000 + [1038] * 40000)
    assert np.array_equal(np.diff(starts), [len(text) for text in texts])
    assert np.array_equal(offsets[:, 0], np.concatenate([np.arange(len(text)) for text in texts]))


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_text_is_named_by_its_index(tok, missing):
    texts = ["a"] * 50000 + [missing]
    for call in (tok, tok.encode_flat, lambda second: tok(["b"] * len(second), second)):
        with pytest.raises(TypeError, match="input 50000: expected a text"):
            call(texts)
    with pytest.raises(TypeError, match="input 1: expected a text"):
        tok([["a"], ["b", missing]], is_split_into_words=True)


def test_a_dict_is_not_taken_for_its_keys(tok):
    for call in (tok, tok.encode_flat, tok.encode_arrow):
        with pytest.raises(TypeError, match="one of its columns"):
            call({"text": ["a"]})


def flat_with_a_signal(tok, texts, handler):
    """The timer counts CPU time, so it goes off during the call however busy the machine is."""
    previous = signal.signal(signal.SIGVTALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
        tok.encode_flat(texts, threads=2)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_encode_flat_hears_a_signal_before_it_ends(tok):
    texts = ["some words " * 100] * 1_000_000 + [None]  # Reaching the end would be a TypeError.
    with pytest.raises(KeyboardInterrupt):
        flat_with_a_signal(tok, texts, signal.default_int_handler)
    assert tok.encode_flat(["a"])[0].tolist() == [1037]


@pytest.mark.parametrize("method", ["__call__", "encode_arrow"])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_signal_ends_a_long_call(method, threads):
    tok, texts = Tokenizer(threads=threads), ["a. " * 10_000] * 30_000  # Some seconds.
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    started = time.thread_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            getattr(tok, method)(texts)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert time.thread_time() - started < 0.55
    assert tok(["a"]).input_ids == [[101, 1037, 102]]


def test_a_list_that_shrinks_during_encode_flat_is_an_error(tok):
    texts = ["some words " * 100] * 1_000_000
    with pytest.raises(RuntimeError, match="shorter"):
        flat_with_a_signal(tok, texts, lambda *_: texts.clear())


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_the_import_leaves_the_gil_off():
    assert not sys._is_gil_enabled()
