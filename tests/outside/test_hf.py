"""wordpiece.hf, and Tokenizer's model files, against transformers. It runs under 4 and under 5."""

import copy
import json
import pickle
import random
import shutil
import subprocess
import sys
import threading

import datasets
import huggingface_hub
import numpy as np
import peft
import pytest
import sentence_transformers
import tokenizers
import torch
import transformers
import wordpiece.tokenizers
from random_calls import WORDS, assert_same, assert_same_relations, random_call
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from wordpiece import Tokenizer, _mirror, hf

BERT = "google-bert/bert-base-uncased"
MPNET = "sentence-transformers/all-mpnet-base-v2"
DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
NER = "dslim/bert-base-NER"  # It has a vocab.txt, and no tokenizer.json.

DRAW = random.Random(0)
TEXTS = [" ".join(DRAW.choices(WORDS, k=DRAW.randrange(1, 40))) for _ in range(48)]
NEWS = [
    "Wolfgang Schäuble met Kyriakos Mitsotakis in Thessaloniki, Greece.",
    "Anheuser-Busch (St. Louis) sued O'Shaughnessy's brewery.",
    "Nadal/Djokovic: 東京 hosts the rematch.",
]
WITH_NEW_TOKENS = "<e1>COVID covid19 xcovid</e1> <mask> [BOS] sing [NEW] a gene, genes [SEP]"

torch.set_num_threads(1)  # For models this small, more threads only wait for each other.
pytestmark = pytest.mark.filterwarnings("ignore:`max_length` is ignored")


def own(name, **options):
    return transformers.AutoTokenizer.from_pretrained(name, **options)


def both(name=BERT, **options):
    return hf.AutoTokenizer.from_pretrained(name, **options), own(name, **options)


@pytest.fixture
def only_ours(monkeypatch):
    """Fails the test if a tokenizer that was sped up asks its Rust backend to encode."""

    def fail(*arguments, **keywords):
        pytest.fail("transformers did the encoding")

    # transformers calls this before it encodes.
    monkeypatch.setattr(hf._SpedUp, "set_truncation_and_padding", fail)


def assert_sped_up(tokenizer):
    assert isinstance(tokenizer, hf._SpedUp)


def tiny(kind):
    torch.manual_seed(0)
    config = transformers.BertConfig(
        hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    return kind(config).eval()


# ---- The tokenizer itself.


def test_our_library_does_the_encoding(only_ours):
    ours, theirs = both()
    assert isinstance(ours, type(theirs))
    assert ours("unaffable") == theirs("unaffable")
    assert type(ours("unaffable")) is transformers.BatchEncoding
    assert type(ours("unaffable")[0]).__module__.startswith("wordpiece")
    with pytest.raises(pytest.fail.Exception):  # A bad call is left to transformers.
        ours(["a", None])


@pytest.mark.parametrize("name", [BERT, MPNET, DISTILBERT, NER])
def test_random_calls(name):
    ours, theirs = both(name)
    draw = random.Random(name)
    compared = 0
    for _ in range(300):
        texts, options = random_call(draw)
        ours.truncation_side = theirs.truncation_side = draw.choice(["right", "right", "left"])
        case = texts, options, ours.truncation_side
        try:
            expected = theirs(*texts, **options)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in Rust is no Exception.
            with pytest.raises(type(error)):
                ours(*texts, **options)
            continue
        found = ours(*texts, **options)
        assert_same(found, expected, case)
        if not isinstance(found[0], tokenizers.Encoding):
            assert_same_relations(found, expected, draw, case)
            assert found.n_sequences == expected.n_sequences, case
            compared += 1
    assert compared > 180


def test_the_other_ways_to_encode(only_ours):
    ours, theirs = both(padding_side="left", do_lower_case=False, model_max_length=12)
    for text in TEXTS[:8]:
        assert ours.tokenize(text) == theirs.tokenize(text)
        assert ours.encode(text, "b", truncation=True) == theirs.encode(text, "b", truncation=True)
    mixed = ["one text", ("a", "pair")]
    assert ours(mixed, padding=True, text_target=TEXTS[:2]) == theirs(
        mixed, padding=True, text_target=TEXTS[:2]
    )
    assert [row.n_sequences for row in ours(mixed).encodings] == [1, 2]
    result = pickle.loads(pickle.dumps(ours(TEXTS)))
    assert result.word_ids(3) == theirs(TEXTS).word_ids(3)


@pytest.mark.parametrize("name", [BERT, MPNET])
def test_the_short_ways(only_ours, name):
    ours, theirs = both(name)
    draw = random.Random(name)
    usual = {
        "add_special_tokens": [True, False],
        "padding": [True, "max_length"],
        "truncation": [True, False],
        "max_length": [None, 16],
        "return_offsets_mapping": [True],
        "return_token_type_ids": [True, False],
        "return_tensors": [None, "np"],
    }
    for text in TEXTS * 4:
        ours.split_special_tokens = theirs.split_special_tokens = draw.random() < 0.3
        special = draw.choice([{}, {"add_special_tokens": True}, {"add_special_tokens": False}])
        assert ours.encode(text, **special) == theirs.encode(text, **special)
        assert ours.tokenize(text, **special) == [
            t.strip() for t in theirs.tokenize(text, **special)
        ]
        texts = draw.choice([text, [text, *draw.choices(TEXTS, k=3)]])
        options = {key: draw.choice(each) for key, each in usual.items() if draw.random() < 0.5}
        found, expected = ours(texts, **options), theirs(texts, **options)
        assert_same(found, expected, (texts, options))
        assert_same_relations(found, expected, draw, (texts, options))


def test_the_short_ways_pass_over_no_method_of_a_subclass():
    class Shouting(type(own(BERT))):
        def tokenize(self, text):
            return super().tokenize(f"{text}!")

    tokenizer = own(BERT)
    tokenizer.__class__ = Shouting
    assert_sped_up(hf.speed_up(tokenizer))
    assert tokenizer.tokenize("a") == ["a", "!"]


@pytest.mark.parametrize(
    "call", [lambda tok, text: tok(["short", text]), lambda tok, text: tok.encode(text)]
)
def test_a_text_beyond_the_model_is_reported(only_ours, call):
    ours, theirs = both()
    for tokenizer in (ours, theirs):
        call(tokenizer, "long " * 600)
    assert ours.deprecation_warnings == theirs.deprecation_warnings != {}


def add_tokens(tokenizer):
    counts = [
        tokenizer.add_tokens(["COVID", "ing", "COVID"]),
        tokenizer.add_tokens("COVID"),
        tokenizer.add_special_tokens({"additional_special_tokens": ["<e1>", "</e1>"]}),
        tokenizer.add_tokens(tokenizers.AddedToken("gene", single_word=True, lstrip=True)),
        tokenizer.add_special_tokens({"pad_token": "[NEW]", "bos_token": "[BOS]"}),
    ]
    return counts, len(tokenizer), sorted(tokenizer.all_special_ids)


def probe(tokenizer):
    texts = [WITH_NEW_TOKENS, *TEXTS[:8]]
    return dict(tokenizer(texts, texts, padding=True, return_offsets_mapping=True))


@pytest.mark.parametrize(
    "change",
    [
        add_tokens,
        lambda tok: tok.backend_tokenizer.add_tokens(["ing"]),
        lambda tok: setattr(tok, "pad_token", "[unused1]"),
        lambda tok: setattr(tok, "split_special_tokens", True),
        lambda tok: setattr(tok.backend_tokenizer.normalizer, "lowercase", False),
        lambda tok: setattr(tok.backend_tokenizer.model, "max_input_chars_per_word", 4),
        lambda tok: setattr(
            tok.backend_tokenizer,
            "post_processor",
            tokenizers.processors.BertProcessing(("[CLS]", 101), ("[SEP]", 102)),
        ),
    ],
)
def test_it_follows_a_change(only_ours, change):
    ours, theirs = both()
    before = probe(ours)
    assert change(ours) == change(theirs)
    assert probe(ours) == probe(theirs) != before


def test_it_follows_a_change_among_many_added_tokens(only_ours):
    ours, theirs = both()
    for change in (
        lambda tok: tok.add_tokens([f"<{number}>" for number in range(100)]),
        lambda tok: tok.add_tokens("ing"),
        lambda tok: tok.backend_tokenizer.add_tokens(["covid"]),
    ):
        assert change(ours) == change(theirs)
        assert probe(ours) == probe(theirs)


def test_adding_tokens_in_turn_with_calls_builds_few_models(monkeypatch):
    ours, theirs = both()
    builds, build = [], _mirror._build_model
    monkeypatch.setattr(_mirror, "_build_model", lambda tok: builds.append(1) or build(tok))
    for word in (f"word{number}x" for number in range(100)):
        assert ours.add_tokens(word) == theirs.add_tokens(word)
        assert ours.tokenize(f"a {word}") == ["a", word]
    assert len(builds) < 10
    assert ours(TEXTS * 50) == theirs(TEXTS * 50)
    assert type(ours("a")[0]).__module__.startswith("wordpiece")  # Enough text brought it back.


@pytest.mark.parametrize("others", [0, 100])
@pytest.mark.parametrize("token", ["covid", "ing"])
def test_a_token_that_is_added_during_a_build_is_not_missed(monkeypatch, others, token):
    ours = hf.AutoTokenizer.from_pretrained(BERT)
    ours.add_tokens([f"<{number}>" for number in range(others + 1)])
    build = _mirror._build_model

    def build_while_another_thread_adds(tok):
        model = build(tok)
        monkeypatch.undo()
        (thread := threading.Thread(target=ours.add_tokens, args=[token])).start()
        thread.join()
        return model

    monkeypatch.setattr(_mirror, "_build_model", build_while_another_thread_adds)
    assert token not in ours.tokenize("covid sing")
    assert token in ours.tokenize("covid sing")


def test_a_row_is_pickled_without_its_batch(only_ours):
    ours, theirs = both()
    row = ours(TEXTS, TEXTS)[-1]
    assert len(pickle.dumps(row)) == len(pickle.dumps(ours(TEXTS[-1], TEXTS[-1])[0]))
    loaded, expected = pickle.loads(pickle.dumps(row)), theirs(TEXTS, TEXTS)[-1]
    for name in ("ids", "tokens", "offsets", "word_ids", "sequence_ids", "n_sequences"):
        assert getattr(loaded, name) == getattr(expected, name)


def test_copies_are_sped_up_and_apart(only_ours):
    ours = hf.AutoTokenizer.from_pretrained(BERT)
    add_tokens(ours)
    for other in (pickle.loads(pickle.dumps(ours)), copy.deepcopy(ours)):
        assert_sped_up(other)
        assert probe(other) == probe(ours)
        other.add_tokens("fox")
        assert other.tokenize("foxy") != ours.tokenize("foxy")


@pytest.mark.parametrize("name", [BERT, MPNET])
def test_it_saves_the_files_that_transformers_saves(name, tmp_path):
    saved = []
    for tokenizer in both(name):
        add_tokens(tokenizer)
        tokenizer.save_pretrained(folder := tmp_path / str(len(saved)))
        saved.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert saved[0] == saved[1]


@pytest.mark.filterwarnings("error::dill.PicklingWarning")
def test_datasets_recognizes_it_and_maps_in_two_processes(only_ours):
    def mapped(tok, processes=None):
        table = datasets.Dataset.from_dict({"text": TEXTS})
        return table.map(lambda row: tok(row["text"], max_length=9), num_proc=processes)

    ours, theirs = both()
    first = mapped(ours)
    assert mapped(ours, processes=2).to_dict() == first.to_dict() == mapped(theirs).to_dict()
    ours(TEXTS, padding=True)
    assert first._fingerprint == mapped(ours)._fingerprint == mapped(both()[0])._fingerprint
    ours.add_tokens("fox")
    assert first._fingerprint != mapped(ours)._fingerprint


class _Splitter:
    def pre_tokenize(self, text):
        text.split(lambda _, part: part.split("o", "removed"))


def split_in_python(tokenizer):
    custom = tokenizers.pre_tokenizers.PreTokenizer.custom(_Splitter())
    tokenizer.backend_tokenizer.pre_tokenizer = custom
    return tokenizer


def with_its_own_encoding(tokenizer):
    class Shouting(type(tokenizer)):
        def _encode_plus(self, text, **keywords):
            return super()._encode_plus(f"{text}!", **keywords)

    tokenizer.__class__ = Shouting
    return tokenizer


@pytest.mark.parametrize(
    "load",
    [
        lambda: own("distilbert/distilgpt2"),
        lambda: split_in_python(own(BERT)),
        lambda: with_its_own_encoding(own(BERT)),
    ],
)
def test_what_we_cannot_run_keeps_its_tokenizer_with_one_warning(load):
    tokenizer = load()
    kind, expected = type(tokenizer), tokenizer("Hello, world")
    with pytest.warns(UserWarning, match="keeps its own tokenizer") as caught:
        assert hf.speed_up(tokenizer) is tokenizer
        assert tokenizer("Hello, world") == expected
    assert (len(caught), type(tokenizer)) == (1, kind)


def test_a_change_that_we_cannot_follow_warns_once():
    ours, theirs = map(split_in_python, both())
    with pytest.warns(UserWarning, match="keeps its own tokenizer") as caught:
        assert [ours(text) for text in NEWS] == [theirs(text) for text in NEWS]
    assert len(caught) == 1


def test_speed_up_refuses_what_has_no_tokenizer():
    with pytest.raises(TypeError, match="takes a tokenizer"):
        hf.speed_up(BERT)


# ---- The data steps of the example scripts of transformers.


def glue(tok):
    rows = tok(TEXTS, TEXTS[::-1], padding="max_length", max_length=32, truncation=True)
    return rows, transformers.default_data_collator


def question_answering(tok):
    """Finds each window's answer, here the tenth character, from offsets and sequence ids."""
    rows = tok(
        ["Who?"] * len(TEXTS),
        TEXTS,
        truncation="only_second",
        max_length=24,
        stride=4,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
        padding="max_length",
    )
    assert len(rows["input_ids"]) > 2 * len(TEXTS)
    rows["start_positions"] = []
    for row, spans in enumerate(rows["offset_mapping"]):
        places = enumerate(zip(rows.sequence_ids(row), spans, strict=True))
        found = [index for index, (part, (start, end)) in places if part and start <= 9 < end]
        rows["start_positions"].append(min(found, default=0))
    return rows, transformers.default_data_collator


def named_entities(tok):
    words = [text.split() for text in TEXTS]
    rows = tok(words, truncation=True, max_length=32, is_split_into_words=True)
    rows["labels"] = [
        [-100 if word is None else word % 3 for word in rows.word_ids(batch_index=row)]
        for row in range(len(words))
    ]
    return rows, transformers.DataCollatorForTokenClassification(tok, pad_to_multiple_of=8)


def masked_language_model(tok):
    rows = tok(TEXTS, return_special_tokens_mask=True)
    joined = {name: np.concatenate(values) for name, values in rows.items()}
    blocks = {name: ids[: len(ids) // 16 * 16].reshape(-1, 16) for name, ids in joined.items()}
    return blocks, transformers.DataCollatorForLanguageModeling(tok)


def multiple_choice(tok):
    rows = tok([text for text in TEXTS[:12] for _ in range(4)], TEXTS, max_length=40)
    groups = {name: [ids[at : at + 4] for at in range(0, 48, 4)] for name, ids in rows.items()}
    return groups | {"label": [0, 1, 2, 3] * 3}, transformers.DataCollatorForMultipleChoice(tok)


@pytest.mark.parametrize(
    "step", [glue, question_answering, named_entities, masked_language_model, multiple_choice]
)
def test_a_data_step(only_ours, step):
    def collated(tok):
        source = datasets.Dataset.from_dict({"text": TEXTS})
        table = source.map(lambda _: step(tok)[0], batched=True, remove_columns="text")
        torch.manual_seed(0)
        return step(tok)[1](table.to_list())

    assert_same(*map(collated, both()), step.__name__)


# ---- Trainer, pipelines and sentence-transformers.


def trained_weights(tok, folder, checkpoint=None):
    table = datasets.Dataset.from_dict({"text": TEXTS, "label": [0, 1] * 24})
    arguments = transformers.TrainingArguments(
        output_dir=str(folder), max_steps=4, save_steps=2, report_to=[], use_cpu=True
    )
    trainer = transformers.Trainer(
        tiny(transformers.BertForSequenceClassification),
        arguments,
        train_dataset=table.map(lambda rows: tok(rows["text"], truncation=True), batched=True),
        processing_class=tok,
    )
    trainer.train(resume_from_checkpoint=checkpoint)
    return trainer.model.state_dict()


def test_trainer_without_a_collator_and_its_checkpoint(only_ours, tmp_path):
    def first_and_resumed(auto, folder):
        first = trained_weights(auto.from_pretrained(BERT), folder)
        checkpoint = str(folder / "checkpoint-2")
        return first, trained_weights(auto.from_pretrained(checkpoint), folder, checkpoint)

    found = first_and_resumed(hf.AutoTokenizer, tmp_path / "ours")
    expected = first_and_resumed(transformers.AutoTokenizer, tmp_path / "theirs")
    torch.testing.assert_close(found, expected, rtol=0, atol=0)
    assert type(own(tmp_path / "ours/checkpoint-4")) is type(own(BERT))


@pytest.fixture(scope="module")
def ner_model():
    return transformers.AutoModelForTokenClassification.from_pretrained(NER)


@pytest.mark.parametrize("strategy", ["none", "simple", "first", "average", "max"])
def test_the_ner_pipeline(only_ours, ner_model, strategy):
    def entities(tok):
        pipeline = transformers.pipeline("ner", model=ner_model, tokenizer=tok, device="cpu")
        return pipeline(NEWS, aggregation_strategy=strategy)

    ours, theirs = both(NER)
    expected = entities(theirs)
    assert all(expected)
    assert entities(ours) == expected
    assert entities(Tokenizer(NER)) == expected


@pytest.mark.parametrize(
    ("task", "kind", "options"),
    [
        ("fill-mask", "BertForMaskedLM", {}),
        ("fill-mask", "BertForMaskedLM", {"targets": ["paris", "unaffable"]}),
        ("text-classification", "BertForSequenceClassification", {"batch_size": 2}),
        ("feature-extraction", "BertModel", {}),
        ("zero-shot-classification", "BertForSequenceClassification", {"candidate_labels": "a,b"}),
        ("ner", "BertForTokenClassification", {"aggregation_strategy": "max", "stride": 2}),
    ],
)
def test_another_pipeline(only_ours, task, kind, options):
    model = tiny(getattr(transformers, kind))
    texts = [f"{text} It is [MASK]." for text in NEWS]
    limit = {"model_max_length": 12} if "stride" in options else {}
    pipeline = transformers.pipeline(task, model=model, tokenizer=own(BERT, **limit), device="cpu")
    expected = pipeline(texts, **options)
    assert hf.speed_up(pipeline) is pipeline
    assert_sped_up(pipeline.tokenizer)
    assert pipeline(texts, **options) == expected
    pipeline.tokenizer = Tokenizer(BERT, **limit)
    assert pipeline(texts, **options) == expected


def test_a_sentence_transformer(only_ours):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = sentence_transformers.SentenceTransformer(name, device="cpu")
    model.max_seq_length = 24
    expected = model.encode(TEXTS[:16])
    assert hf.speed_up(model) is model
    assert_sped_up(model.tokenizer)
    assert np.array_equal(model.encode(TEXTS[:16]), expected)


def test_a_static_embedding(tmp_path):
    torch.manual_seed(0)
    table = StaticEmbedding(own(BERT), embedding_dim=8)
    model = sentence_transformers.SentenceTransformer(modules=[table], device="cpu")
    expected = model.encode(TEXTS)
    assert hf.speed_up(model) is hf.speed_up(model) is model
    assert type(model.tokenizer) is wordpiece.tokenizers.Tokenizer
    assert np.array_equal(model.encode(TEXTS), expected)
    model.save(str(tmp_path), create_model_card=False)
    loaded = sentence_transformers.SentenceTransformer(str(tmp_path), device="cpu")
    assert np.array_equal(loaded.encode(TEXTS), expected)


def test_a_cross_encoder(only_ours):
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    model = sentence_transformers.CrossEncoder(name, device="cpu", max_length=33)
    pairs = list(zip(TEXTS[:16], TEXTS[16:32], strict=True))
    expected = model.predict(pairs)
    assert hf.speed_up(model) is model
    assert_sped_up(model.tokenizer)
    assert np.array_equal(model.predict(pairs), expected)


# ---- wordpiece.Tokenizer, and the folders that it saves.


@pytest.mark.parametrize("name", ["bert-base-uncased", BERT, MPNET, NER])
def test_tokenizer_adds_tokens_as_transformers_does(name, tmp_path):
    ours, theirs = Tokenizer.from_pretrained(name), own(BERT if "/" not in name else name)
    assert add_tokens(ours) == add_tokens(theirs)
    expected = probe(theirs)
    ours.save_pretrained(tmp_path)
    for tokenizer in (ours, pickle.loads(pickle.dumps(ours)), Tokenizer(tmp_path), own(tmp_path)):
        assert probe(tokenizer) == expected
        assert sorted(tokenizer.all_special_ids) == sorted(theirs.all_special_ids)


def test_tokenizer_downloads_with_the_keywords_of_transformers(tmp_path):
    with pytest.raises(FileNotFoundError):
        Tokenizer.from_pretrained(NER, cache_dir=tmp_path, local_files_only=True)
    options = {
        "cache_dir": tmp_path,
        "revision": "main",
        "token": None,
        "use_fast": True,
        "trust_remote_code": False,
        "tokenize_chinese_chars": False,
        "additional_special_tokens": ["<e1>"],
    }
    ours = Tokenizer.from_pretrained(NER, **options)
    assert list(tmp_path.rglob("vocab.txt")) and not list(tmp_path.rglob("*.safetensors"))
    assert ours.name_or_path == NER
    assert probe(ours) == probe(own(NER, **options))
    assert ours(NEWS) == Tokenizer.from_pretrained(NER, local_files_only=True, **options)(NEWS)


def test_tokenizer_downloads_to_the_default_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    program = f"import wordpiece; wordpiece.Tokenizer.from_pretrained({NER!r})"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert Tokenizer(NER).tokenize("Paris") == ["Paris"]


def test_a_lora_checkpoint_with_our_tokenizer_loads(tmp_path):
    tiny(transformers.BertModel).save_pretrained(tmp_path / "base")
    base = transformers.AutoModel.from_pretrained(tmp_path / "base")
    adapted = peft.get_peft_model(base, peft.LoraConfig(init_lora_weights=False)).eval()
    adapted.save_pretrained(tmp_path / "lora")
    Tokenizer.from_pretrained(BERT).save_pretrained(tmp_path / "lora")
    inputs = own(tmp_path / "lora")(NEWS[0], return_tensors="pt")
    loaded = transformers.AutoModel.from_pretrained(tmp_path / "lora")
    torch.testing.assert_close(loaded(**inputs)[0], adapted(**inputs)[0])


@pytest.mark.parametrize("name", [BERT, MPNET, DISTILBERT])
@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("options", [{}, {"strip_accents": False, "split_cjk": False}])
def test_transformers_loads_what_tokenizer_saves(name, bare, options, tmp_path):
    source = huggingface_hub.hf_hub_download(name, "tokenizer.json") if bare else name
    ours = Tokenizer.from_pretrained(source, **options)
    ours.save_pretrained(tmp_path)
    assert probe(own(tmp_path)) == probe(Tokenizer(tmp_path)) == probe(ours)


def test_a_folder_whose_family_only_config_json_names(tmp_path):
    (source := tmp_path / "source").mkdir()
    shutil.copy(huggingface_hub.hf_hub_download(MPNET, "vocab.txt"), source)
    (source / "config.json").write_text(json.dumps({"model_type": "mpnet"}))
    Tokenizer(source).save_pretrained(saved := tmp_path / "saved")
    expected = probe(Tokenizer(source))
    assert probe(Tokenizer(saved)) == expected
    assert probe(own(saved))["input_ids"] == expected["input_ids"]  # 4 and 5 differ in offsets.
