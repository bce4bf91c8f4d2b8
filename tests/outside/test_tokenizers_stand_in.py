"""wordpiece.tokenizers against `tokenizers`, in seeded random calls."""

import json
import pickle
import random

import huggingface_hub
import pytest
import tokenizers
import transformers
import wordpiece.tokenizers
from random_calls import WORDS

BERT = "google-bert/bert-base-cased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"  # Its file stores truncation and padding.
MPNET = "sentence-transformers/all-mpnet-base-v2"
FIELDS = ("ids", "type_ids", "attention_mask", "special_tokens_mask", "offsets", "word_ids")
LIBRARIES = (wordpiece.tokenizers, tokenizers)


def load(library, name):
    if name != "static":
        return library.Tokenizer.from_pretrained(name)
    description = json.loads(load(tokenizers, MINILM).to_str())
    vocab = [token for token in description["model"]["vocab"] if token not in ("[CLS]", "[SEP]")]
    description["model"]["vocab"] = {token: number for number, token in enumerate(vocab)}
    description |= {"added_tokens": [], "post_processor": None, "decoder": None}
    return library.Tokenizer.from_str(json.dumps(description))


def both(name):
    return [load(library, name) for library in LIBRARIES]


def some_of(draw, **choices):
    return {name: draw.choice(values) for name, values in choices.items() if draw.random() < 0.5}


def random_change(draw):
    truncation = some_of(
        draw,
        stride=[0, 1, 2],
        strategy=["longest_first", "only_first", "only_second"],
        direction=["left", "right"],
    )
    padding = some_of(
        draw,
        direction=["left", "right"],
        pad_id=[1, 7],
        pad_type_id=[1],
        pad_token=["_"],
        length=[None, 5, 30],
        pad_to_multiple_of=[None, 8],
    )
    max_length, splits = draw.choice([12, 17, 32]), draw.random() < 0.3
    return draw.choice(
        [
            lambda tok: tok.enable_truncation(max_length, **truncation),
            lambda tok: tok.enable_padding(**padding),
            lambda tok: tok.no_truncation(),
            lambda tok: tok.no_padding(),
            lambda tok: setattr(tok, "encode_special_tokens", splits),
        ]
    )


def random_call(draw):
    options = some_of(draw, is_pretokenized=[True, False], add_special_tokens=[True, False])

    def sequence():
        words = draw.choices(WORDS, k=draw.choice([0, 1, 2, 5, 12, 25]))
        return words if options.get("is_pretokenized") else " ".join(words)

    def item():
        return (sequence(), sequence()) if draw.random() < 0.4 else sequence()

    if draw.random() < 0.4:
        texts = [sequence() for _ in range(draw.choice([1, 2]))]
        return lambda tok: [tok.encode(*texts, **options)]
    items = [item() for _ in range(draw.choice([0, 1, 4]))]
    return lambda tok: tok.encode_batch(items, **options)


def fields(encoding):
    # Theirs has the spaces that an added token swallowed, as in " <mask>".
    tokens = [token.strip() for token in encoding.tokens]
    return len(encoding), tokens, {name: getattr(encoding, name) for name in FIELDS}


def relations(encoding):
    return [
        encoding.n_sequences,
        encoding.sequence_ids,
        *(encoding.token_to_chars(index) for index in range(len(encoding))),
        *(encoding.token_to_word(index) for index in range(len(encoding))),
        *(encoding.char_to_token(index) for index in range(9)),
        *(encoding.word_to_tokens(index) for index in range(4)),
        *(encoding.word_to_chars(index) for index in range(4)),
    ]


@pytest.mark.parametrize("name", [BERT, MINILM, MPNET, "static"])
def test_random_calls(name):
    ours, theirs = both(name)
    draw = random.Random(name)
    rows = windows = 0
    for number in range(1000):
        assert (ours.truncation, ours.padding) == (theirs.truncation, theirs.padding)
        call = random_call(draw)
        try:
            expected = call(theirs)
        except KeyboardInterrupt:
            raise
        except BaseException:  # A panic in Rust, for too large a stride, is no Exception.
            with pytest.raises(ValueError):
                [row.overflowing for row in call(ours)]
        else:
            for found, row in zip(call(ours), expected, strict=True):
                assert fields(found) == fields(row), number
                assert [*map(fields, found.overflowing)] == [*map(fields, row.overflowing)], number
                if name != "static":  # Without a template, theirs counts padding as text.
                    assert relations(found) == relations(row), number
                skips = draw.random() < 0.5
                assert ours.decode(row.ids, skips) == theirs.decode(row.ids, skips), number
                rows, windows = rows + 1, windows + len(row.overflowing)
        change = random_change(draw)
        assert change(ours) == change(theirs)
    assert rows > 1000 and windows > 300


def lookups(tok):
    size = tok.get_vocab_size()
    flags = ("content", "single_word", "lstrip", "rstrip", "normalized", "special")
    added = tok.get_added_tokens_decoder()
    return [
        (size, tok.get_vocab_size(with_added_tokens=False)),
        {number: [getattr(token, flag) for flag in flags] for number, token in added.items()},
        [tok.token_to_id(word) for word in WORDS],
        [tok.id_to_token(number) for number in (0, 100, size - 1, size)],
        (tok.model.unk_token, tok.model.continuing_subword_prefix),
        (tok.num_special_tokens_to_add(False), tok.num_special_tokens_to_add(True)),
    ]


def test_the_size_does_not_count_gaps_among_the_ids():
    description = json.loads(load(tokenizers, BERT).to_str())
    for word in ("the", "river"):
        del description["model"]["vocab"][word]
    ours, theirs = (each.Tokenizer.from_str(json.dumps(description)) for each in LIBRARIES)
    assert ours.get_vocab_size() == theirs.get_vocab_size() == len(theirs.get_vocab())


@pytest.mark.parametrize("name", [BERT, MPNET, "static"])
def test_random_added_tokens(name, tmp_path):
    ours, theirs = tokenizers_of_both = both(name)
    draw = random.Random(name)
    contents = [
        "the",
        "ing",
        "Foxes",
        "<e1>",
        "naïve",
        "東京",
        "not it",
        "U.S.",
        "3.1",
        "",
        "x" * 7,
    ]
    draw.shuffle(contents)
    text = " ".join(draw.choices(WORDS + contents, k=150))
    for content in contents:
        flags = some_of(
            draw, **dict.fromkeys(("single_word", "lstrip", "normalized", "special"), (True, False))
        )
        method, is_plain = draw.choice(["add_tokens", "add_special_tokens"]), draw.random() < 0.3
        results = []
        for tok, library in zip(tokenizers_of_both, LIBRARIES, strict=True):
            tok.no_truncation()
            token = content if is_plain else library.AddedToken(content, **flags)
            counts = getattr(tok, method)([token, token]), getattr(tok, method)([token])
            encoding = tok.encode(text)
            results.append((counts, lookups(tok), encoding.ids, encoding.offsets))
        assert results[0] == results[1], (content, flags, method)
    assert ours.get_vocab() == theirs.get_vocab()
    assert ours.get_vocab(False) == theirs.get_vocab(False)
    ours.save(tmp_path / "tokenizer.json")
    saved = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert saved.to_str() == theirs.to_str()


def test_the_fast_call_and_decoding_a_batch():
    ours, theirs = both(MINILM)
    texts = [" ".join(WORDS[:count]) for count in range(len(WORDS))]
    ids = [row.ids for row in theirs.encode_batch_fast(texts)]
    assert [row.ids for row in ours.encode_batch_fast(texts)] == ids
    assert ours.decode_batch([*ids, [10**6, 2000]]) == theirs.decode_batch([*ids, [10**6, 2000]])


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("normalizer", tokenizers.normalizers.BertNormalizer(lowercase=True)),
        ("pre_tokenizer", tokenizers.pre_tokenizers.WhitespaceSplit()),
        ("post_processor", None),
        ("decoder", tokenizers.decoders.WordPiece(cleanup=False)),
    ],
)
def test_a_part_can_be_replaced(part, value):
    def probe(tok):
        ids = tok.encode(" ".join(WORDS)).ids
        return ids, tok.decode(ids, skip_special_tokens=False)

    ours, theirs = both(BERT)
    before = probe(ours)
    for tok in (ours, theirs):
        setattr(tok, part, value)
    assert probe(ours) == probe(pickle.loads(pickle.dumps(ours))) == probe(theirs) != before


def test_as_the_backend_of_transformers():
    def results(backend):
        tok = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[PAD]")
        tok.add_tokens(["covid"])
        limits = {"padding": True, "truncation": "only_first", "max_length": 8}
        rows = tok(["a covid b c d e f", "x"], ["b", "y"], return_overflowing_tokens=True, **limits)
        return dict(rows), rows.word_ids(1), tok.decode(rows.input_ids[0]), len(tok)

    found, expected = map(results, both(BERT))
    assert found == expected


def test_a_built_in_name_and_a_file():
    path = huggingface_hub.hf_hub_download(BERT, "tokenizer.json")
    by_name = wordpiece.tokenizers.Tokenizer.from_pretrained("bert-base-cased")
    assert by_name.to_str() == wordpiece.tokenizers.Tokenizer.from_file(path).to_str()
    with pytest.raises(FileNotFoundError, match="has no tokenizer"):
        wordpiece.tokenizers.Tokenizer.from_pretrained("dslim/bert-base-NER")


def test_speed_up_keeps_what_we_cannot_run():
    original = tokenizers.Tokenizer.from_pretrained("distilbert/distilgpt2")
    with pytest.warns(UserWarning, match="keeps its own tokenizer.*BPE"):
        assert wordpiece.tokenizers.speed_up(original) is original
