"""The package's tokenizer, with NumPy alone. tests/outside compares it with transformers."""

import copy
import json
import multiprocessing
import pickle
import random
import re
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from wordpiece import FullTokenizer, Tokenizer

TOKENS = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]", "red", "fox", "##es", "."]


@pytest.fixture(scope="module")
def tok():
    return Tokenizer()


@pytest.fixture
def folder(tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    (model / "vocab.txt").write_text("\n".join(TOKENS) + "\n")
    (model / "config.json").write_text(json.dumps({"model_type": "distilbert"}))
    config = {"model_max_length": 6, "padding_side": "left"}
    (model / "tokenizer_config.json").write_text(json.dumps(config))
    return model


def random_texts(seed, count):
    draw = random.Random(seed)
    words = ["the", "Foxes", "naïve", "東京", "x" * 120, "don't", "", "\0", "😀", "unaffable"]
    return [" ".join(draw.choices(words, k=draw.randrange(30))) for _ in range(count)]


def test_a_pair_with_everything(tok):
    result = tok(
        "Héllo",
        "unaffable!",
        padding="max_length",
        max_length=9,
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
    )
    assert result.tokens() == [
        "[CLS]",
        "hello",
        "[SEP]",
        "una",
        "##ffa",
        "##ble",
        "!",
        "[SEP]",
        "[PAD]",
    ]
    assert result.input_ids == [101, 7592, 102, 14477, 20961, 3468, 999, 102, 0]
    assert result["token_type_ids"] == [0, 0, 0, 1, 1, 1, 1, 1, 0]
    assert result["attention_mask"] == [1] * 8 + [0]
    assert result["special_tokens_mask"] == [1, 0, 1, 0, 0, 0, 0, 1, 1]
    assert result["offset_mapping"][1:5] == [(0, 5), (0, 0), (0, 3), (3, 6)]
    assert result.word_ids() == [None, 0, None, 0, 0, 0, 1, None, None]
    assert result.sequence_ids() == [None, 0, None, 1, 1, 1, 1, None, None]
    assert result.char_to_token(4, sequence_index=1) == 4
    assert result.word_to_chars(0, sequence_index=1) == (0, 9)


@pytest.mark.parametrize("threads", [1, 3])
def test_arrays_equal_lists(threads):
    tok = Tokenizer(threads=threads)
    options = {
        "padding": True,
        "truncation": True,
        "max_length": 24,
        "stride": 3,
        "return_overflowing_tokens": True,
        "return_special_tokens_mask": True,
        "return_offsets_mapping": True,
        "return_length": True,
    }
    texts = random_texts(1, 2000)
    arrays, lists = tok(texts, return_tensors="np", **options), tok(texts, **options)
    assert list(arrays) == list(lists)
    for name, array in arrays.items():
        assert array.dtype == np.int64
        assert np.array_equal(array, lists[name]), name


def test_rows_of_different_lengths_are_never_padded_unasked(tok):
    rows = tok(["a", "a b"], return_tensors="np").input_ids
    assert [row.tolist() for row in rows] == [[101, 1037, 102], [101, 1037, 1038, 102]]
    with pytest.raises(ValueError, match="differ in length"):
        tok(["a", "a b"], return_tensors="pt")


def test_word_ids_outlast_changes_to_the_input(tok):
    words = [["New", "unaffable"]]
    result = tok(words, is_split_into_words=True)
    words[0].clear()
    assert result.word_ids(0) == [None, 0, 1, 1, 1, None]


@pytest.mark.parametrize("threads", [1, 2])
def test_flat_equals_the_call(tok, threads):
    texts = random_texts(2, 3000)
    expected = tok(texts, add_special_tokens=False, return_offsets_mapping=True)
    ids, starts, offsets = tok.encode_flat(texts, threads, return_offsets=True)
    assert (ids.dtype, starts.dtype, len(ids)) == (np.int32, np.int64, starts[-1])
    assert [row.tolist() for row in np.split(ids, starts[1:-1])] == expected.input_ids
    assert offsets.tolist() == [list(span) for row in expected.offset_mapping for span in row]
    assert np.array_equal(tok.encode_flat((text.encode() for text in texts), threads)[0], ids)


def test_nothing_to_encode(tok):
    assert [array.tolist() for array in tok.encode_flat([])] == [[], [0]]
    assert [array.tolist() for array in tok.encode_flat(["", " "])] == [[], [0, 0, 0]]
    assert tok([]).input_ids == []
    assert tok([], return_tensors="np").input_ids.shape == (0, 0)
    assert tok("", add_special_tokens=False, return_tensors="np").input_ids.shape == (1, 0)


def test_a_lone_surrogate_is_dropped_and_offsets_stay_right(tok):
    result = tok("\ud7a3 \ud83d fox", add_special_tokens=False, return_offsets_mapping=True)
    assert result.input_ids == tok.encode("\ud7a3 fox", add_special_tokens=False)
    assert result.offset_mapping[-1] == (4, 7)


def test_no_reference_to_a_text_is_kept(tok):
    text = "".join(["a ", "text"])
    before = sys.getrefcount(text)
    tok([text], [text], return_tensors="np").word_ids()
    tok.encode_flat([text])
    for call in (tok, tok.encode_flat):
        with pytest.raises(TypeError):
            call([text, None])
    assert sys.getrefcount(text) == before


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda tok: tok(None), TypeError, "NoneType"),
        (lambda tok: tok(["a", float("nan")]), TypeError, "float"),
        (lambda tok: tok([["a", "b", "c"]]), TypeError, "list"),
        (lambda tok: tok("a b", is_split_into_words=True), TypeError, "list of words"),
        (lambda tok: tok(["a"], "b"), TypeError, "text_pair"),
        (lambda tok: tok(["a"], ["b", "c"]), ValueError, "1 items"),
        (lambda tok: tok("a", padding="most"), ValueError, "'longest'"),
        (lambda tok: tok("a", max_length=-1), ValueError, "at least 1"),
        (lambda tok: tok("a", padding="max_length", max_length=2**40), ValueError, "1,048,576"),
        (lambda tok: tok(["a", "a b"], padding=True, max_length=3), ValueError, "input 1 has 4"),
        (lambda tok: tok("a b", truncation=False, max_length=3), ValueError, "truncation=True"),
        (lambda tok: tok("a " * 511, padding="max_length"), ValueError, "max_length of 512"),
        (lambda tok: tok.pad({"input_ids": [[1], [1, 2]]}, max_length=1), ValueError, "row 1"),
        (lambda tok: tok("a", return_tensors="numpy"), ValueError, "'np'"),
        (lambda tok: tok.encode_flat("abc"), TypeError, "list of texts"),
        (lambda tok: tok.encode(["a", "b"]), TypeError, "one text"),
        (lambda tok: tok.tokenize(["a", "b"]), TypeError, "one text"),
        (lambda tok: tok.encode_question("Who?", b"Ada"), TypeError, "must be a str"),
        (
            lambda tok: tok(["a", "a " * 9], ["b", "b"], truncation="only_second", max_length=8),
            ValueError,
            "input 1: only the second",
        ),
        (lambda tok: tok.decode([-100]), ValueError, "-100"),
        (lambda tok: tok.pad({"ids": [1]}), ValueError, "input_ids"),
        (lambda tok: Tokenizer("no/such/vocab.txt"), FileNotFoundError, "no/such/vocab.txt"),
        (lambda tok: Tokenizer(dialect="gpt"), ValueError, "'bert'"),
    ],
)
def test_mistakes(tok, call, kind, message):
    with pytest.raises(kind, match=message):
        call(tok)
    assert tok.encode("a") == [101, 1037, 102]


@pytest.mark.parametrize("options", [{"truncation": True}, {"padding": "max_length"}])
def test_a_model_without_a_limit_needs_max_length(folder, options):
    tok = Tokenizer(folder / "vocab.txt")
    with pytest.raises(ValueError, match="pass max_length"):
        tok("red fox", **options)
    assert tok("red fox", max_length=4, **options).input_ids == [1, 5, 6, 2]


def test_settings_come_from_the_folder(folder):
    tok = Tokenizer(folder)
    result = tok(["Red foxes. Red foxes.", "fox"], padding=True, truncation=True)
    assert result == {
        "input_ids": [[1, 5, 6, 7, 8, 2], [3, 3, 3, 1, 6, 2]],
        "attention_mask": [[1] * 6, [0, 0, 0, 1, 1, 1]],
    }
    assert tok.pad([tok("red fox"), tok("fox")]).input_ids == [[1, 5, 6, 2], [3, 1, 6, 2]]
    assert tok.decode(result.input_ids[0], skip_special_tokens=True) == "red foxes."
    assert (len(tok), tok.vocab_size, tok.pad_token_id, tok.mask_token) == (9, 9, 3, "[MASK]")


@pytest.mark.parametrize("name", ["tokenizer_config.json", "config.json"])
def test_a_folder_of_another_algorithm_is_refused(folder, name):
    (folder / name).write_text(json.dumps({"tokenizer_class": "BertJapaneseTokenizer"}))
    with pytest.raises(ValueError, match='"BertJapaneseTokenizer" is not supported'):
        Tokenizer(folder)
    assert Tokenizer(folder / "vocab.txt").tokenize("foxes") == ["fox", "##es"]


def test_a_saved_tokenizer_keeps_its_settings(tmp_path):
    (tmp_path / "tokenizer.json").write_text("left by another model")
    Tokenizer(
        "bert-base-uncased", strip_accents=False, split_special_tokens=True, padding_side="left"
    ).save_pretrained(tmp_path)
    loaded = Tokenizer(tmp_path)
    assert loaded.tokenize("Cafe é [SEP]") == ["cafe", "[UNK]", "[", "sep", "]"]
    assert (loaded.padding_side, loaded.model_max_length) == ("left", 512)


def test_a_contradicting_setting_warns():
    with pytest.warns(UserWarning, match="case"):
        Tokenizer("bert-base-cased", do_lower_case=True)


def test_a_pickle_carries_the_files_and_does_not_change_with_use(folder):
    tok = Tokenizer(folder)
    pickled = pickle.dumps(tok)
    expected = tok("Red foxes", padding="max_length")
    tok.tokenize("[SEP]", split_special_tokens=True)
    assert pickle.dumps(tok) == pickle.dumps(Tokenizer(folder)) == pickled
    shutil.rmtree(folder)
    assert pickle.loads(pickled)("Red foxes", padding="max_length") == expected
    tok.padding_side = "right"
    assert copy.deepcopy(tok).padding_side == "right"


def test_a_pickle_of_format_1_loads():
    pickled = Path(__file__).with_name("tokenizer-format-1.pickle").read_bytes()
    tok = pickle.loads(pickled)
    assert tok("Red foxes", padding="max_length").input_ids == [3, 1, 5, 6, 7, 2]
    with pytest.raises(ValueError, match="format 9"):
        pickle.loads(pickled.replace(b"format_versionK\x01", b"format_versionK\x09"))


def test_a_lone_vocabulary_with_marks_needs_a_setting_but_its_old_pickle_loads(tmp_path):
    path = tmp_path / "vocab.txt"
    path.write_text("\n".join([*TOKENS, "कल", "कुल", *"àáâèéêìíî"]), encoding="utf-8")
    with pytest.raises(ValueError, match="strip_accents"):
        Tokenizer(path)
    tok = Tokenizer(path, strip_accents=False)
    assert pickle.loads(pickle.dumps(tok)).tokenize("कुल") == ["कुल"]
    state = tok.__getstate__()
    state["rules"]["strip_accents"] = None  # As 0.2.0 stored Tokenizer(path).
    tok.__setstate__(state)
    assert tok.tokenize("कुल") == ["कल"]


def test_a_pickled_result_knows_its_words(tok):
    result = pickle.loads(pickle.dumps(tok(["a", "unaffable"], padding=True, return_tensors="np")))
    assert result.word_ids(1) == [None, 0, 0, 0, None]
    assert result.tokens(0) == ["[CLS]", "a", "[SEP]", "[PAD]", "[PAD]"]


def encode_three_ways(tok, texts):
    return (
        tok(texts).input_ids,
        tok(texts, padding=True, return_tensors="np").input_ids.tolist(),
        tok.encode_flat(texts, threads=2)[0].tolist(),
    )


def test_threads_share_a_tokenizer(tok):
    batches = [random_texts(seed, 300) for seed in range(32)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda texts: encode_three_ways(tok, texts), batches))
    assert results == [encode_three_ways(tok, texts) for texts in batches]


def test_other_threads_run_during_a_call(tok):
    texts = random_texts(3, 1000) * 200
    ticks = []
    finished = threading.Event()

    def tick():
        while not finished.is_set():
            ticks.append(None)
            time.sleep(0.0001)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # So that only a release of the GIL lets the other thread in.
    try:
        threading.Thread(target=tick).start()
        before = len(ticks)
        tok.encode_flat(texts, threads=1)
        assert len(ticks) > before
    finally:
        finished.set()
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_a_fork_in_the_middle_of_another_threads_call(tok):
    texts = random_texts(4, 500)
    expected = encode_three_ways(tok, texts)
    finished = threading.Event()

    def keep_busy():
        while not finished.is_set():
            tok.encode_flat(texts * 20, threads=2)

    def check():
        assert encode_three_ways(tok, texts) == expected

    threading.Thread(target=keep_busy).start()
    try:
        for _ in range(5):
            child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
            child.start()
            child.join(60)
            assert child.exitcode == 0
    finally:
        finished.set()


def test_full_tokenizer(folder):
    tok = pickle.loads(pickle.dumps(FullTokenizer(folder / "vocab.txt", do_lower_case=True)))
    assert tok.tokenize(b"Red \xffFoxes [SEP]") == ["red", "fox", "##es"] + ["[UNK]"] * 3
    assert tok.convert_tokens_to_ids(["fox", "##es"]) == [6, 7]
    assert tok.convert_ids_to_tokens([6, 7]) == ["fox", "##es"]
    assert list(tok.vocab) == TOKENS
    with pytest.raises(KeyError):
        tok.convert_tokens_to_ids(["wolf"])


def test_a_question_to_its_answer(tok):
    context = "Nothing here. " * 10 + "It was Zoë\nBrontë who wrote it."
    windows = tok.encode_question(
        "Who?", context, max_seq_length=24, max_query_length=4, doc_stride=8
    )
    assert windows.input_ids.shape == windows.attention_mask.shape == (4, 24)
    start, end = (
        np.where(windows.input_ids == tok.convert_tokens_to_ids(token), 9.0, 0.0)
        for token in (tok.tokenize("Zoë")[0], tok.tokenize("Brontë")[-1])
    )
    found = windows.answers(start, end)
    assert found.best.text == "Zoë\nBrontë" == context[found.best.start : found.best.end]
    assert found.no_answer_score == -18.0
    assert found.best.probability > found.ranked[1].probability
    assert len(windows.answers(start, end, n_best_size=1).ranked) == 1

    start[:, 0] = 30
    assert windows.answers(start, end, allow_no_answer=True).best.text == ""
    with pytest.raises(ValueError, match="shape"):
        windows.answers(start[0], end[0])
    with pytest.raises(ValueError, match="window"):
        windows.answers(start[:2], end[:2])


def test_a_str_gives_the_tokens_of_its_utf8(tok):
    draw = random.Random(5)
    edges = "\x00\x7f\x80\xff\u07ff\u0800\ud7ff\ud800\udfff\ue000\uffff\U00010000\U0010ffff"
    alphabets = ["ab ", "é ß", "дом ", "東京한", "a" * 40 + " ’", edges + "a b", "😀 a"]
    lengths = [*range(50), 4095, 4096, 4097, 8193, 600_000]
    texts = [
        "".join(draw.choices(alphabet, k=length)) for alphabet in alphabets for length in lengths
    ]
    sizes = [sys.getsizeof(text) for text in texts]
    found = tok.encode_flat(texts, return_offsets=True)
    assert [sys.getsizeof(text) for text in texts] == sizes  # No UTF-8 is left on them.
    encoded = [re.sub("[\ud800-\udfff]", "\ufffd", text).encode() for text in texts]
    for ours, expected in zip(found, tok.encode_flat(encoded, return_offsets=True), strict=True):
        assert np.array_equal(ours, expected)
