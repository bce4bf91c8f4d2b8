"""The Python package against the fast tokenizers of transformers, and in their usual company."""

import copy
import json
import random

import datasets
import numpy as np
import pytest
import torch
import transformers
from hub_models import MODELS
from random_calls import WORDS, assert_same, assert_same_relations, random_call
from wordpiece import Tokenizer

QA_MODEL = "distilbert/distilbert-base-cased-distilled-squad"


@pytest.fixture(scope="module", params=[*MODELS, QA_MODEL])
def both(request):
    theirs = transformers.AutoTokenizer.from_pretrained(request.param)  # Fills the local cache.
    return Tokenizer(request.param), theirs


@pytest.mark.parametrize(
    "files",
    [
        {"tokenizer_config": {"max_len": 128}},
        {
            "tokenizer_config": {"mask_token": "[MASK]", "clean_up_tokenization_spaces": False},
            "special_tokens_map": {
                "mask_token": "[unused3]",
                "bos_token": {"content": "[BOS]"},
                "additional_special_tokens": ["<e1>"],
            },
            "added_tokens": {"covid": 30523, "<e1>": 30522, "[BOS]": 30524},
        },
    ],
)
def test_a_folder_of_an_old_transformers(tmp_path, files):
    Tokenizer().save_pretrained(tmp_path)
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    ours, theirs = (
        kind.from_pretrained(tmp_path, use_fast=True, local_files_only=True)
        for kind in (Tokenizer, transformers.BertTokenizerFast)
    )
    for name in ("model_max_length", "mask_token_id", "all_special_ids"):
        assert getattr(ours, name) == getattr(theirs, name), name
    text = "[BOS] <e1> Covid [unused3] don't, do n ' t"
    ids = theirs.encode(text)
    assert ours.encode(text) == ids
    assert ours.decode(ids, skip_special_tokens=True) == theirs.decode(
        ids, skip_special_tokens=True
    )


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
def test_random_calls(both):
    ours, theirs = both
    draw = random.Random(theirs.name_or_path)
    compared = 0
    for _ in range(800):
        texts, options = random_call(draw)
        ours.truncation_side = theirs.truncation_side = draw.choice(["right", "right", "left"])
        case = texts, options, ours.truncation_side
        try:
            expected = theirs(*texts, **options)
            # After an empty first row, torch drops the others' tokens. That is an error for us.
            if options.get("return_tensors") == "pt" and expected.input_ids.numel() == 0:
                assert not any(row.ids for row in expected.encodings)
            # So is a row beyond max_length, which transformers lets through without truncation.
            longest = max(sum(row.attention_mask) for row in expected.encodings)
            assert longest <= options.get("max_length", longest)
        except KeyboardInterrupt:
            raise
        except BaseException:  # A panic in Rust is no Exception.
            with pytest.raises(ValueError):
                ours(*texts, **options)
                pytest.fail(f"only transformers refuses {case}")
            continue
        found = ours(*texts, **options)
        assert_same(found, expected, case)
        assert_same_relations(found, expected, draw, case)
        compared += 1
    ours.truncation_side = theirs.truncation_side = "right"
    assert compared > 500


def test_attributes(both):
    ours, theirs = both
    kinds = ("unk", "cls", "sep", "pad", "mask")
    for name in [
        *(f"{kind}_token{suffix}" for kind in kinds for suffix in ("", "_id")),
        *["model_max_length", "model_input_names", "padding_side", "truncation_side", "vocab_size"],
        *["pad_token_type_id", "is_fast", "do_lower_case", "name_or_path", "vocab"],
    ]:
        assert getattr(ours, name) == getattr(theirs, name), name
    assert len(ours) == len(theirs)
    assert sorted(ours.all_special_ids) == sorted(theirs.all_special_ids)
    for pair in (False, True):
        assert ours.num_special_tokens_to_add(pair) == theirs.num_special_tokens_to_add(pair)


def test_between_text_tokens_and_ids(both):
    ours, theirs = both
    draw = random.Random(1)

    def same(method, *arguments, **options):
        expected = getattr(theirs, method)(*arguments, **options)
        assert getattr(ours, method)(*arguments, **options) == expected, (method, arguments)
        return expected

    for _ in range(300):
        text = " ".join(draw.choices(WORDS, k=draw.randrange(12))).replace("<mask>", "")
        tokens = same("tokenize", text) + draw.choices(WORDS, k=2)
        same("tokenize", text, "a pair", add_special_tokens=True)
        same("convert_tokens_to_ids", tokens)
        same("convert_tokens_to_string", tokens)
        same("encode", text, "a pair", truncation=True, max_length=9)
        ids = same("encode", text) + draw.choices(range(len(ours) + 3000), k=3)
        draw.shuffle(ids)
        skip, clean = draw.random() < 0.5, draw.choice([None, True, False])
        same("convert_ids_to_tokens", torch.tensor(ids), skip)
        same("convert_ids_to_tokens", ids[0])
        same("decode", ids[0])
        same("decode", np.array(ids), skip, clean)
        same("batch_decode", torch.tensor([ids, ids]), skip_special_tokens=skip)
        same("get_special_tokens_mask", ids, already_has_special_tokens=True)


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
def test_random_padding(both):
    ours, theirs = both
    draw = random.Random(2)
    for _ in range(300):
        texts = [" ".join(draw.choices(WORDS, k=draw.randrange(6))) for _ in range(3)]
        wanted = {"return_special_tokens_mask": True, "return_attention_mask": draw.random() < 0.5}
        kind = draw.choice([list, np.array, torch.tensor])
        examples = [
            {name: kind(values) for name, values in theirs(text, **wanted).items()}
            | {"label": draw.choice([1, 0.5])}
            for text in texts
        ]
        columns = {name: [example[name] for example in examples] for name in examples[0]}
        single = dict(theirs(texts[0], **wanted))
        given = draw.choice([examples, columns, single] if kind is list else [examples])
        options = {
            "padding": draw.choice([True, "max_length"]),
            "max_length": draw.choice([None, 61]),
            "pad_to_multiple_of": draw.choice([None, 8]),
            "padding_side": draw.choice([None, "left"]),
            "return_tensors": draw.choice([None, "np", "pt"]),
        }
        found = ours.pad(given, **options)
        assert_same(found, theirs.pad(copy.deepcopy(given), **options), (given, options))


def test_transformers_loads_what_we_save(both, tmp_path):
    for name, ours in (("model", both[0]), ("built_in", Tokenizer("bert-base-cased"))):
        ours.save_pretrained(tmp_path / name)
        loaded = transformers.AutoTokenizer.from_pretrained(tmp_path / name)
        assert dict(loaded(WORDS, WORDS)) == dict(ours(WORDS, WORDS))


@pytest.fixture(scope="module")
def texts():
    draw = random.Random(3)
    return [" ".join(draw.choices(WORDS, k=draw.randrange(40))) for _ in range(200)]


@pytest.fixture(scope="module")
def bert():
    return transformers.AutoTokenizer.from_pretrained(MODELS[0])


def test_datasets_map_in_two_processes(texts, bert):
    def mapped(tok):
        table = datasets.Dataset.from_dict({"text": texts})
        return table.map(lambda rows: tok(rows["text"], max_length=32), batched=True, num_proc=2)

    used = Tokenizer(MODELS[0])
    used(texts, padding=True, return_tensors="np").tokens()
    result = mapped(used)
    assert result.remove_columns("text").to_dict() == dict(bert(texts, max_length=32))
    assert result._fingerprint == mapped(Tokenizer(MODELS[0]))._fingerprint
    assert result._fingerprint != mapped(Tokenizer("bert-base-cased"))._fingerprint


def test_data_loader_workers_and_the_collator(texts, bert):
    class Examples(torch.utils.data.Dataset):
        def __init__(self, tok):
            self.tok = tok

        def __len__(self):
            return len(texts)

        def __getitem__(self, index):
            return {**self.tok(texts[index]), "label": index % 2}

    def batches(tok, workers):
        collator = transformers.DataCollatorWithPadding(tok, pad_to_multiple_of=8)
        examples = Examples(tok)
        return torch.utils.data.DataLoader(examples, 16, collate_fn=collator, num_workers=workers)

    for found, expected in zip(batches(Tokenizer(), 2), batches(bert, 0), strict=True):
        assert_same(found.to("cpu"), expected, "collated")


@pytest.mark.parametrize(
    "collator", ["DataCollatorForLanguageModeling", "DataCollatorForTokenClassification"]
)
def test_other_collators(texts, bert, collator):
    def collated(tok):
        examples = [dict(tok(text)) for text in texts[:16]]
        if "Token" in collator:
            examples = [example | {"labels": example["input_ids"]} for example in examples]
        torch.manual_seed(0)
        return getattr(transformers, collator)(tok)(examples)

    assert_same(collated(Tokenizer()), collated(bert), collator)
