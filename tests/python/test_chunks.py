"""Tokenizer.chunk, and `chunk` and `stats` as functions."""

import json
import signal
import time

import pytest
import wordpiece

TEXT = (
    "Zürich is 😀 far. We stayed in\ud83d and read.\n\n東京都に行く。Then the sun came out. " * 30
)


@pytest.mark.parametrize("overlap", [0, 5])
def test_chunks_are_slices_that_fit(overlap):
    tok = wordpiece.Tokenizer()
    chunks = tok.chunk(TEXT, 16, overlap)
    assert [TEXT[c.start : c.end] for c in chunks] == [c.text for c in chunks]
    assert [len(tok.encode(c.text)) for c in chunks] == [c.token_count for c in chunks]
    assert max(c.token_count for c in chunks) <= 16
    assert (chunks[0].start, chunks[-1].end) == (0, len(TEXT) - 1)
    assert tok.chunk(" ", 16) == []


def test_bad_arguments_are_refused():
    tok = wordpiece.Tokenizer()
    with pytest.raises(ValueError, match="no room"):
        tok.chunk("a", 8, 6)
    with pytest.raises(TypeError, match="must be a str"):
        tok.chunk(["a"], 8)


def test_the_default_size_and_the_prefix_come_through(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\na\n")
    (tmp_path / "tokenizer_config.json").write_text('{"model_max_length": 512}')
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    tok = wordpiece.Tokenizer(tmp_path)
    assert tok.model_max_length == 512
    assert tok.chunk("a " * 20)[0] == ("a a a a a a", 0, 11, 8)
    assert tok.chunk("a " * 20, prefix="passage: ")[0] == ("a a a a", 0, 7, 8)
    with pytest.raises(ValueError, match="at most 8"):
        tok.chunk("a", 9)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer's signal")
def test_a_signal_ends_a_long_call():
    tok, text = wordpiece.Tokenizer(), "a. " * 50_000_000  # Some seconds' work.
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    started = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            tok.chunk(text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert time.process_time() - started < 0.55


def test_the_commands_are_functions(tmp_path):
    (tmp_path / "a.txt").write_text("One two. Three four.")
    wordpiece.chunk(tmp_path / "a.txt", output=tmp_path / "out", max_tokens=6, quiet=True)
    rows = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert [row["text"] for row in rows] == ["One two.", "Three four."]
    assert wordpiece.stats(tmp_path / "a.txt")["tokens"] == 6
