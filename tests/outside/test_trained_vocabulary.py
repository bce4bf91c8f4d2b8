"""What `train` writes gives our ids in transformers, in `tokenizers` and in the reference."""

import re
from pathlib import Path

import pytest
import tokenizers
import torch
import transformers
import wordpiece
from reference import reference_module

ROOT = Path(__file__).resolve().parents[2]
TEXTS = ["Zürich's tokenizers, <gene> 東京 and QUICKLY unaffable!", "[MASK] shards of records"]


@pytest.mark.parametrize(
    "flags",
    [
        {"vocab_size": 900, "strip_accents": True},
        {"vocab_size": 900, "do_lower_case": False, "special_tokens": ["<gene>"]},
        {"vocab_size": 50, "extend": "bert-base-cased"},
        {"vocab_size": 50, "extend": "sentence-transformers/all-mpnet-base-v2"},
    ],
)
def test_others_load_the_folder(tmp_path, flags):
    is_mpnet = "mpnet" in flags.get("extend", "")
    if is_mpnet:
        old = transformers.AutoTokenizer.from_pretrained(flags["extend"])
    wordpiece.train(ROOT / "docs/*.md", output_dir=tmp_path, quiet=True, **flags)
    ours = wordpiece.Tokenizer(tmp_path)
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)
    bare = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert ours(*TEXTS).input_ids == theirs(*TEXTS).input_ids == bare.encode(*TEXTS).ids
    assert set(ours.all_special_ids) == set(theirs.all_special_ids)
    if is_mpnet:
        assert old.get_vocab().items() < theirs.get_vocab().items()
        assert old("a", "b").input_ids == theirs("a", "b").input_ids
    else:
        lower = "strip_accents" in flags
        reference = reference_module("tokenization").FullTokenizer(f"{tmp_path}/vocab.txt", lower)
        text = TEXTS[0].replace("<gene>", "")
        assert reference.tokenize(text) == ours.tokenize(text)


def test_transformers_keeps_the_marks_too(tmp_path):
    (tmp_path / "text").write_text("कुल कल Élan " * 3)
    wordpiece.train(tmp_path / "text", output_dir=tmp_path, vocab_size=20, quiet=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    assert tokenizer.tokenize("कुल कल Élan") == ["कुल", "कल", "élan"]


def extend(model, folder):
    wordpiece.train(ROOT / "docs/*.md", extend=model, vocab_size=20, output_dir=folder, quiet=True)
    return transformers.AutoTokenizer.from_pretrained(folder)


def test_distilbert_gets_the_inputs_that_it_got(tmp_path):
    name = "distilbert/distilbert-base-uncased"
    old, new = transformers.AutoTokenizer.from_pretrained(name), extend(name, tmp_path)
    assert type(new) is type(old) and new("a", "b") == old("a", "b")


def test_a_longer_word_limit_stays(tmp_path):
    old = tokenizers.Tokenizer.from_pretrained("google-bert/bert-base-uncased")
    old.model.max_input_chars_per_word = 200
    old.save(str(tmp_path / "old.json"))
    new = extend(tmp_path / "old.json", tmp_path / "new")("a", "q" * 150)
    expected = old.encode("a", "q" * 150)
    assert (new.input_ids, new.token_type_ids) == (expected.ids, expected.type_ids)


def test_the_manuals_new_rows_keep_the_models_vectors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["The tokenizer writes shards of TFRecord files.", "Logits and offsets are in Parquet."]
    Path("corpus").write_text("\n".join(texts * 3))
    name = "sentence-transformers/all-MiniLM-L6-v2"
    wordpiece.train("corpus", extend=name, vocab_size=5, output_dir="vocab", quiet=True)
    page = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/train.md").read_text(), re.S)[1], page)
    pieces = page["old"].convert_tokens_to_ids(["token", "##izer"])
    [whole] = page["tokenizer"].encode("tokenizer", add_special_tokens=False)
    assert torch.equal(page["rows"][whole], page["rows"][pieces].mean(dim=0))

    def vectors(tokenizer):
        states = [page["model"](**tokenizer(text, return_tensors="pt"))[0] for text in texts]
        return torch.cat([state.mean(dim=1) for state in states])

    with torch.no_grad():
        original = vectors(page["old"])
        from_means = torch.cosine_similarity(vectors(page["tokenizer"]), original).mean()
        page["rows"][len(page["old"]) :] = page["rows"][: len(page["old"])].mean(dim=0)
        only_resized = torch.cosine_similarity(vectors(page["tokenizer"]), original).mean()
    assert from_means > only_resized + 0.2
