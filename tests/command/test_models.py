"""Models as people save them: each loads right, or the user is told why not."""

import json

import pytest

TOKENS = [
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[PAD]",
    "[MASK]",
    "oslo",
    "Oslo",
    "rain",
    "cafe",
    "fi",
    "##n",
    "1",
    "2",
    "12",
    "...",
    ".",
    "[",
    "]",
    "e1",
]
BERT_NORMALIZER = {"type": "BertNormalizer", "lowercase": False}
CASED = [*TOKENS, *"ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
QUESTION = {
    "id": "q",
    "question": "rain",
    "context": "oslo rain",
    "answers": [{"text": "oslo", "answer_start": 0}],
}


def tokenizer_json(tokens=TOKENS, **parts):
    return {
        "normalizer": {"type": "BertNormalizer"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "vocab": {token: at for at, token in enumerate(tokens)}},
    } | parts


def save(folder, vocab=None, **documents):
    folder.mkdir(parents=True, exist_ok=True)
    if vocab:
        (folder / "vocab.txt").write_text("".join(f"{token}\n" for token in vocab))
    for name, document in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(document))
    return folder


def of_types(*types):
    return [{"type": kind} if isinstance(kind, str) else kind for kind in types]


@pytest.fixture
def encode(wordpiece):
    """Gives the tokens between the first and the last, and the messages."""

    def run(model, text, *flags, **options):
        done = wordpiece(
            "encode", f"--model={model}", "--format=tokens", *flags, stdin=f"{text}\n", **options
        )
        return " ".join(done.stdout.decode().split()[1:-1]), done.stderr.decode()

    return run


@pytest.fixture
def warnings_of_squad(wordpiece, tmp_path):
    def run(*flags, question=QUESTION):
        path = tmp_path / "questions.jsonl"
        path.write_text(json.dumps(question))
        files = [f"--train_file={path}", f"--output_dir={tmp_path}/out"]
        return wordpiece("squad", *files, "--quiet", "--strict", *flags).stderr.decode()

    return run


@pytest.mark.parametrize(
    ("normalizers", "pre_tokenizers", "text", "tokens"),
    [
        ([], ["Whitespace"], "Oslo... Café", "Oslo ... [UNK]"),
        (["NFD", "Lowercase", "StripAccents"], ["Whitespace"], "Oslo Café", "oslo cafe"),
        (["NFKC"], ["WhitespaceSplit", "Digits"], "ﬁn①②", "fi ##n 12"),
        (["NFKD"], [{"type": "Digits", "individual_digits": True}], "12", "1 2"),
        (["NFC"], ["WhitespaceSplit", "Punctuation"], "rain.. 1", "rain . . 1"),
        (["BertNormalizer"], ["WhitespaceSplit"], "RAIN rain.", "rain [UNK]"),
    ],
)
def test_tokenizers_built_from_parts(encode, tmp_path, normalizers, pre_tokenizers, text, tokens):
    document = tokenizer_json(
        normalizer={"type": "Sequence", "normalizers": of_types(*normalizers)},
        pre_tokenizer={"type": "Sequence", "pretokenizers": of_types(*pre_tokenizers)},
    )
    assert encode(save(tmp_path, tokenizer=document), text) == (tokens, "")


def test_flags_change_the_parts(encode, tmp_path):
    save(tmp_path, tokenizer=tokenizer_json(normalizer=None))
    assert encode(tmp_path, "Café", "--do_lower_case", "--strip_accents")[0] == "cafe"
    assert "huggingface dialect" in encode(tmp_path, "", "--dialect=bert", status=1)[1]
    save(tmp_path, tokenizer=tokenizer_json(normalizer={"type": "Lowercase"}))
    assert encode(tmp_path, "Oslo", "--do_lower_case=false")[0] == "Oslo"


def test_a_long_line_passes_through_the_parts_whole(encode, tmp_path):
    save(tmp_path, tokenizer=tokenizer_json(normalizer={"type": "NFKC"}))
    assert encode(tmp_path, "ﬁn ... " * 200_000)[0] == " ".join(["fi ##n . . ."] * 200_000)


@pytest.mark.parametrize(
    ("part", "value", "name"),
    [
        ("pre_tokenizer", {"type": "ByteLevel"}, "ByteLevel"),
        ("pre_tokenizer", {"type": "Sequence", "pretokenizers": of_types("Split")}, "Split"),
        ("normalizer", {"type": "Sequence", "normalizers": of_types("NFC", "Replace")}, "Replace"),
        ("normalizer", {"type": "Sequence", "normalizers": of_types("NFC") * 17}, "Sequence"),
        ("piece_normalizer", {"type": "Metaspace"}, "Metaspace"),
    ],
)
def test_other_parts_are_refused_by_name(encode, tmp_path, part, value, name):
    save(tmp_path, tokenizer=tokenizer_json(**{part: value}))
    assert f'{part} "{name}" is not supported' in encode(tmp_path, "", status=1)[1]


def test_format_2(wordpiece, tmp_path):
    single = [{"ids": [1]}, {"seq": "A"}, {"ids": [2, 2]}]
    template = {"single": single, "pair": [*single, {"seq": "B", "type_id": 1}]}
    document = tokenizer_json(
        version="2.0", post_processor={"type": "TemplateProcessing"} | template
    )
    save(tmp_path, tokenizer=document)
    assert wordpiece("encode", f"--model={tmp_path}", stdin="rain\n").stdout == b"1 7 2 2\n"


@pytest.mark.parametrize("extra", [["[e1]"], {"entity_token": "[e1]"}, [{"content": "[e1]"}]])
def test_extra_special_tokens(encode, tmp_path, extra):
    save(tmp_path, TOKENS, tokenizer_config={"extra_special_tokens": extra})
    assert encode(tmp_path, "[e1] rain") == ("[e1] rain", "")
    assert encode(tmp_path, "[e1]", "--split_special_tokens")[0] == "[ e1 ]"


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("PreTrainedTokenizerFast", "Oslo [ [UNK] ]"),
        ("TokenizersBackend", "Oslo [ [UNK] ]"),
        ("BertTokenizer", "oslo [MASK]"),
    ],
)
def test_the_class_decides_on_casing_and_special_tokens(encode, tmp_path, name, tokens):
    config = {"tokenizer_class": name, "do_lower_case": True}
    save(tmp_path, tokenizer=tokenizer_json(normalizer=BERT_NORMALIZER), tokenizer_config=config)
    assert encode(tmp_path, "Oslo [MASK]")[0] == tokens


def test_a_cased_folder_that_transformers_would_lower_case(encode, tmp_path):
    save(tmp_path, CASED, config={"model_type": "bert"})
    tokens, messages = encode(tmp_path, "Oslo")
    assert tokens == "Oslo"
    assert "transformers would lower-case" in messages
    assert encode(tmp_path, "Oslo", "--do_lower_case=false") == ("Oslo", "")
    save(tmp_path, tokenizer_config={"do_lower_case": False})
    assert encode(tmp_path, "Oslo") == ("Oslo", "")


@pytest.mark.parametrize(
    ("key", "doubtful", "usual"),
    [
        ("never_split", ["[e1]"], None),
        ("never_split", ["x"], []),
        ("do_basic_tokenize", False, True),
    ],
)
def test_settings_of_slow_tokenizers(encode, tmp_path, key, doubtful, usual):
    assert key in encode(save(tmp_path, TOKENS, tokenizer_config={key: doubtful}), "rain")[1]
    assert encode(save(tmp_path, TOKENS, tokenizer_config={key: usual}), "rain") == ("rain", "")


@pytest.mark.parametrize("text", ["M K V", "ACG TTA"])
def test_a_vocabulary_of_capitals_is_cased(encode, tmp_path, text):
    save(tmp_path, [*TOKENS[:5], "[unused0]", *text.split()])
    assert encode(tmp_path / "vocab.txt", text) == (text, "")


def test_added_tokens_are_cut_out_of_words_of_any_length(encode, tmp_path):
    save(tmp_path, tokenizer=tokenizer_json(added_tokens=[{"content": "zz"}, {"content": "zzy"}]))
    tokens = "rain zzy oslo zz " * 20
    assert encode(tmp_path, "rainZZYoslozz" * 20 + " finzz")[0] == f"{tokens}fi ##n zz"


@pytest.mark.parametrize(
    ("tokens", "lowercase", "config", "expected"),
    [
        (TOKENS, False, {}, "oslo cafe [UNK] [UNK]"),
        (
            TOKENS,
            False,
            dict.fromkeys(["do_lower_case", "strip_accents", "tokenize_chinese_chars"]),
            "oslo cafe [UNK] [UNK]",
        ),
        (TOKENS, True, {"strip_accents": False}, "oslo [UNK] [UNK] [UNK]"),
        (CASED, True, {}, "oslo cafe [UNK] [UNK]"),
        (CASED, False, {}, "Oslo [UNK] [UNK]"),
        (TOKENS, False, {"tokenizer_class": "PreTrainedTokenizerFast"}, "Oslo [UNK] [UNK]"),
    ],
)
def test_the_class_has_defaults_for_a_silent_config(
    encode, tmp_path, tokens, lowercase, config, expected
):
    switches = {"lowercase": lowercase, "strip_accents": False, "handle_chinese_chars": False}
    document = tokenizer_json(tokens, normalizer=BERT_NORMALIZER | switches)
    config = {"tokenizer_class": "BertTokenizer"} | config
    save(tmp_path, tokenizer=document, tokenizer_config=config)
    assert encode(tmp_path, "Oslo café 中文")[0] == expected


def hub_at(home, **variables):
    return {"HF_HOME": home, "HF_HUB_CACHE": None, "HUGGINGFACE_HUB_CACHE": None, **variables}


def test_the_hub_cache_by_revision(encode, tmp_path):
    model, env = tmp_path / "hub/models--a--b", hub_at(tmp_path)
    save(model / "snapshots/0", config={})
    save(model / "snapshots/1", TOKENS, config={}, tokenizer_config={})
    assert encode("a/b", "Oslo", env=env) == ("oslo", "")
    save(model / "snapshots/2", CASED, config={}, tokenizer_config={})
    assert "several revisions" in encode("a/b", "", env=env, status=1)[1]
    (save(model / "refs") / "main").write_text("2")
    assert encode("a/b", "Oslo", env=env) == ("Oslo", "")


@pytest.mark.parametrize("home", ["~/x/$UNSET", "$HOME/x/$UNSET", "${HOME}/$BELOW/$UNSET"])
def test_the_place_of_the_hub_cache_is_expanded(encode, tmp_path, home):
    save(tmp_path / "x/$UNSET/hub/models--a--b/snapshots/1", CASED, config={}, tokenizer_config={})
    env = hub_at(home, HOME=tmp_path, BELOW="x", UNSET=None)
    assert encode("a/b", "Oslo", env=env) == ("Oslo", "")


@pytest.mark.parametrize(
    ("documents", "missing"),
    [
        ({"config": {}}, "tokenizer_config.json"),
        ({"tokenizer_config": {}}, "config.json"),
        ({"tokenizer_config": {}, "config": {}, "modules": []}, "sentence_bert_config.json"),
        (
            {"tokenizer_config": {}, "config": {"architectures": ["BertModel"]}},
            "sentence_bert_config.json",
        ),
    ],
)
@pytest.mark.parametrize("proof", [".no_exist/1/{}", "snapshots/1/.gitattributes"])
def test_a_half_cached_model_is_refused(encode, tmp_path, documents, missing, proof):
    model, env = tmp_path / "hub/models--a--b", hub_at(tmp_path)
    folder = save(model / "snapshots/1", TOKENS, **documents)
    message = encode("a/b", "", env=env, status=1)[1]
    assert f"only part of this model, without {missing}" in message
    assert str(folder) in message
    assert encode(folder, "rain") == ("rain", "")
    save(model / ".no_exist/1")
    (model / proof.format(missing)).touch()
    assert encode("a/b", "rain", env=env) == ("rain", "")


def test_a_cached_model_with_a_head_needs_no_sentence_config(encode, tmp_path):
    config = {"architectures": ["BertForTokenClassification"]}
    save(tmp_path / "hub/models--a--b/snapshots/1", TOKENS, tokenizer_config={}, config=config)
    assert encode("a/b", "rain", env=hub_at(tmp_path)) == ("rain", "")


def test_many_unknown_tokens(warnings_of_squad):
    assert warnings_of_squad() == ""
    messages = warnings_of_squad(question=QUESTION | {"question": "🌧 🌧"})
    assert "50.0% of the tokens are [UNK]" in messages
    assert "--vocab_file" in messages


def test_a_file_without_a_template_needs_no_special_tokens(wordpiece, tmp_path):
    tokens = ["[UNK]", "warm", "bread", "##s"]
    model = f"--model={save(tmp_path, tokenizer=tokenizer_json(tokens, post_processor=None))}"
    assert wordpiece("encode", model, stdin="warm breads now\n").stdout == b"1 2 3 0\n"
    (corpus := tmp_path / "corpus.txt").write_text("warm\n\nbread\n")
    files = [f"--input_file={corpus}", f"--output_dir={tmp_path}/out"]
    assert b"[SEP]" in wordpiece("pretrain", "--pack", model, *files, status=2).stderr


def test_a_template_without_special_tokens(warnings_of_squad, tmp_path):
    save(tmp_path, tokenizer=tokenizer_json(post_processor=None))
    assert "no [CLS] or [SEP]" in warnings_of_squad(f"--model={tmp_path}")


@pytest.mark.parametrize("file", ["config", "bert_config"])
@pytest.mark.parametrize(
    ("key", "least"), [("vocab_size", len(TOKENS)), ("max_position_embeddings", 384)]
)
def test_limits_in_the_folder(warnings_of_squad, tmp_path, file, key, least):
    save(tmp_path, TOKENS, **{file: {key: least}})
    assert warnings_of_squad(f"--model={tmp_path}") == ""
    save(tmp_path, TOKENS, **{file: {key: least - 1}})
    assert key in warnings_of_squad(f"--model={tmp_path}")


@pytest.mark.parametrize(
    ("size", "is_doubtful"), [(30522, False), (30528, False), (28996, True), (119547, True)]
)
def test_the_vocab_size_of_bert_config_file(warnings_of_squad, tmp_path, size, is_doubtful):
    save(tmp_path, bert_config={"vocab_size": size})
    messages = warnings_of_squad(f"--bert_config_file={tmp_path}/bert_config.json")
    assert ("vocab_size" in messages) == is_doubtful
