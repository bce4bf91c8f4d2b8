"""Tokenizer.batches, against the call on one input at a time."""

import random

import pytest
import wordpiece

WORDS = ["the", "unaffable", "Zürich", "東京", "river", ",", "😀"]


def texts_of(seed, count):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=draw.randrange(90))) for _ in range(count)]


def rows_of(batches):
    rows = {}
    for indexes, inputs in batches:
        for row, index in enumerate(indexes):
            is_token = inputs["attention_mask"][row] == 1
            assert index not in rows
            rows[index] = {name: each[row][is_token].tolist() for name, each in inputs.items()}
    return [rows[index] for index in range(len(rows))]


@pytest.mark.parametrize("query", [None, "", "Which river?", "river " * 200])
@pytest.mark.parametrize("options", [{}, {"truncation": True, "max_length": 33}])
def test_each_row_is_what_the_call_gives(query, options):
    tok, texts = wordpiece.Tokenizer(threads=2), texts_of(1, 600)  # Several shares.
    given = (texts,) if query is None else (query, texts)
    batches = tok.batches(*given, return_offsets_mapping=True, **options)
    for text, row in zip(texts, rows_of(batches), strict=True):
        alone = ([text],) if query is None else ([query], [text])
        expected = tok(*alone, return_offsets_mapping=True, return_tensors="np", **options)
        assert row == {name: each[0].tolist() for name, each in expected.items()}


def test_batches_keep_to_the_budget_and_waste_little():
    batches = wordpiece.Tokenizer().batches(
        texts_of(2, 500), max_batch_tokens=1000, max_batch_size=20
    )
    masks = [inputs["attention_mask"] for _, inputs in batches]
    assert 900 < max(mask.size for mask in masks) <= 1000
    assert max(map(len, masks)) == 20
    assert sum(mask.sum() for mask in masks) > 0.95 * sum(mask.size for mask in masks)
    widths = [mask.shape[1] for mask in masks]
    assert widths == sorted(widths, reverse=True)


def test_padding_reaches_a_multiple():
    tok = wordpiece.Tokenizer()
    batches = tok.batches(texts_of(3, 50), pad_to_multiple_of=16)
    assert {inputs["input_ids"].shape[1] % 16 for _, inputs in batches} == {0}
    assert tok.batches([]) == []


def test_no_text_is_cut_unasked(tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\na\n")
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    tok, texts = wordpiece.Tokenizer(tmp_path), ["a", "a " * 7]
    with pytest.raises(ValueError, match=r"input 1 has 9 tokens.*truncation=True"):
        tok.batches(texts)
    assert tok.batches(texts, truncation=True)[0].inputs["input_ids"].shape[1] == 8
    with pytest.raises(ValueError, match="input 1: its 8 tokens are over the budget of 7"):
        tok.batches(texts, truncation=True, max_batch_tokens=7)
    with pytest.raises(TypeError, match="a list of texts"):
        tok.batches("a")


def test_the_limit_survives_saving_and_can_be_lowered(tmp_path):
    def longest_rows(tok):
        batch = tok.batches(["a " * 20], truncation=True)[0]
        return batch.inputs["input_ids"].shape[1], tok.chunk("a " * 20)[0].token_count

    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\na\n")
    (tmp_path / "tokenizer_config.json").write_text('{"model_max_length": 512}')
    (tmp_path / "sentence_bert_config.json").write_text(stated := '{"max_seq_length": 8}')
    tok = wordpiece.Tokenizer(tmp_path)
    tok.save_pretrained(tmp_path / "copy")
    assert longest_rows(wordpiece.Tokenizer(tmp_path / "copy")) == (8, 8)
    for wanted, limit in (1000, 8), (5, 5):
        tok.model_max_length = wanted
        assert longest_rows(tok) == (limit, limit)
    assert longest_rows(wordpiece.Tokenizer(model_max_length=6)) == (6, 6)
    tok.save_pretrained(tmp_path)
    assert (tmp_path / "sentence_bert_config.json").read_text() == stated
