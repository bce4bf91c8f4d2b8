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
def squad(wordpiece, tmp_path):
    """Gives the messages."""

    def run(*flags, question=QUESTION, status=0):
        path = tmp_path / "questions.jsonl"
        path.write_text(json.dumps(question))
        files = [f"--train_file={path}", f"--output_dir={tmp_path}/out"]
        return wordpiece("squad", *files, "--quiet", *flags, status=status).stderr.decode()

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


def test_a_cached_model_with_a_head_needs_no_sentence_config_unless_by_its_owner(encode, tmp_path):
    config = {"architectures": ["BertForTokenClassification"]}
    save(tmp_path / "hub/models--a--b/snapshots/1", TOKENS, tokenizer_config={}, config=config)
    assert encode("a/b", "rain", env=hub_at(tmp_path)) == ("rain", "")
    (tmp_path / "hub/models--a--b").rename(tmp_path / "hub/models--sentence-transformers--b")
    assert "only part" in encode("sentence-transformers/b", "", env=hub_at(tmp_path), status=1)[1]


def test_many_unknown_tokens_in_a_small_file(squad):
    assert squad() == ""
    messages = squad(question=QUESTION | {"question": "🌧 🌧"})
    assert "50.0% of the tokens are [UNK]" in messages
    assert "--vocab_file" in messages


def test_a_file_without_a_template_needs_no_special_tokens(wordpiece, tmp_path):
    tokens = ["[UNK]", "warm", "bread", "##s"]
    model = f"--model={save(tmp_path, tokenizer=tokenizer_json(tokens, post_processor=None))}"
    assert wordpiece("encode", model, stdin="warm breads now\n").stdout == b"1 2 3 0\n"
    (corpus := tmp_path / "corpus.txt").write_text("warm\n\nbread\n")
    files = [f"--input_file={corpus}", f"--output_dir={tmp_path}/out"]
    assert b"[SEP]" in wordpiece("pretrain", "--pack", model, *files, status=1).stderr


@pytest.mark.parametrize(
    ("words", "fits"),
    [
        (["rain"] * 950 + ["🌧"] * 50, True),
        (["rain"] * 949 + ["🌧"] * 51, False),
        (["rain"] * 750 + ["unaffable"] * 250, True),  # That is una ##ffa ##ble.
        (["rain"] * 749 + ["unaffable"] * 251, False),
        (["🌧"] * 999, True),
    ],
)
@pytest.mark.parametrize("command", ["classify", "pretrain"])
def test_the_english_default_must_fit_the_text(wordpiece, tmp_path, command, words, fits):
    lines = [" ".join(words[at : at + 10]) for at in range(0, len(words), 10)]
    path = tmp_path / "text"
    if command == "classify":
        path.write_text("".join(json.dumps({"text": line}) + "\n" for line in lines))
    else:
        path.write_text("".join(line + "\n" * (1 + i % 50 // 49) for i, line in enumerate(lines)))
    source = "predict_file" if command == "classify" else "input_file"
    run = [command, f"--{source}={path}", f"--output_dir={tmp_path}/out"]
    messages = wordpiece(*run, status=0 if fits else 1).stderr.decode()
    if not fits:
        assert "Name your model with --vocab_file" in messages
        assert not list(tmp_path.glob("out/*"))
        wordpiece(*run, "--model=bert-base-uncased")


def test_the_summary_names_the_model_and_the_length(squad):
    assert "model: bert-base-uncased, the default; max_seq_length: 384" in squad("--quiet=false")
    flags = ["--quiet=false", "--model=bert-base-cased", "--max_seq_length=1024"]
    assert "model: bert-base-cased; max_seq_length: 1024" in squad(*flags)


def test_a_template_without_special_tokens(squad, tmp_path):
    save(tmp_path, tokenizer=tokenizer_json(post_processor=None))
    assert "no [CLS] or [SEP]" in squad(f"--model={tmp_path}", status=1)


@pytest.mark.parametrize("file", ["config", "bert_config"])
def test_the_vocab_size_in_the_folder(squad, tmp_path, file):
    save(tmp_path, TOKENS, **{file: {"vocab_size": len(TOKENS)}})
    assert squad(f"--model={tmp_path}") == ""
    save(tmp_path, TOKENS, **{file: {"vocab_size": len(TOKENS) - 1}})
    assert "vocab_size" in squad(f"--model={tmp_path}", status=1)


@pytest.mark.parametrize(
    ("file", "key"),
    [
        ("config", "max_position_embeddings"),
        ("bert_config", "max_position_embeddings"),
        ("tokenizer_config", "model_max_length"),
        ("sentence_bert_config", "max_seq_length"),
    ],
)
def test_the_length_in_the_folder(squad, tmp_path, file, key):
    model = save(tmp_path / "model", TOKENS, **{file: {key: 256}})
    assert "max_seq_length: 256" in squad(f"--model={model}", "--quiet=false")
    assert squad(f"--model={model}", "--max_seq_length=256") == ""
    assert "allows 256 tokens" in squad(f"--model={model}", "--max_seq_length=257", status=2)
    assert squad(f"--model={model}/vocab.txt", "--max_seq_length=257") == ""


def test_the_default_length_of_pretrain_is_within_the_model(wordpiece, tmp_path):
    model = save(tmp_path / "model", TOKENS, config={"max_position_embeddings": 64})
    flags = ["--input_file=-", f"--model={model}", f"--output_dir={tmp_path}/out"]
    assert b"max_seq_length: 64" in wordpiece("pretrain", *flags, stdin="a\nb\n\nc\nd").stderr


@pytest.mark.parametrize(
    ("size", "fits"), [(30522, True), (30528, True), (28996, False), (119547, False)]
)
def test_the_vocab_size_of_bert_config_file(squad, tmp_path, size, fits):
    save(tmp_path, bert_config={"vocab_size": size})
    messages = squad(f"--bert_config_file={tmp_path}/bert_config.json", status=0 if fits else 1)
    assert ("vocab_size" in messages) != fits


def test_casing_that_contradicts_the_model(squad, tmp_path):
    model = save(tmp_path / "model", CASED, bert_config={})
    assert squad(f"--model={model}", "--do_lower_case=false") == ""
    assert "contradicts the model" in squad(f"--model={model}", "--do_lower_case", status=2)
    assert "the vocabulary is cased" in squad(f"--model={model}/vocab.txt", "--do_lower_case")
    save(model, tokenizer_config={"do_lower_case": True})  # It was trained so.
    squad(f"--model={model}", "--do_lower_case")


def test_casing_that_contradicts_the_checkpoint(squad):
    cased, uncased = (f"--init_checkpoint={kind}_L-12/model.ckpt" for kind in ("cased", "uncased"))
    assert squad(uncased) == squad(cased, "--model=bert-base-cased") == ""
    assert "names a cased model" in squad(cased, status=2)
    assert "names an uncased model" in squad(uncased, "--model=bert-base-cased", status=2)


@pytest.mark.parametrize(
    ("flags", "mask"),
    [
        (["--format=jsonl"], "attention_mask"),
        (["--format=jsonl", "--names=bert"], "input_mask"),
        (["--format=npy"], "input_mask"),
        ([], "input_mask"),
    ],
)
def test_the_format_chooses_the_names(squad, tmp_path, flags, mask):
    squad(*flags)
    assert mask in json.loads((tmp_path / "out/train.manifest.json").read_text())["features"]


@pytest.fixture
def classify(wordpiece, tmp_path):
    """Converts one table to train on and to predict, and gives the records of both."""

    def run(table, *flags):
        path, out = tmp_path / "rows.csv", tmp_path / "out"
        path.write_text(table)
        files = [f"--train_file={path}", f"--predict_file={path}", f"--output_dir={out}"]
        wordpiece("classify", *files, "--format=jsonl", "--shuffle=false", *flags)
        texts = [(out / f"{split}.jsonl").read_text() for split in ("train", "predict")]
        return [[json.loads(line) for line in text.splitlines()] for text in texts]

    return run


@pytest.mark.parametrize(
    ("last", "flags", "labels"),
    [(1, [], "[0.0, 1.0]"), (2, [], "[0, 2]"), (1, ["--names=bert"], "[0, 1]")],
)
def test_columns_of_0_and_1_are_floats_for_trainer(classify, last, flags, labels):
    train, _ = classify(f"text,a,b\nrain,1,0\nsun,0,{last}\n", "--label=a,b", *flags)
    assert repr(train[1].get("labels") or train[1]["label_ids"]) == labels


def test_rows_to_predict_have_ids_for_model_garden(classify):
    table = "text,label,example_id\nrain,0,x\nsun,1,y\n"
    train, predict = classify(table, "--names=bert")
    assert "example_id" not in train[0]
    assert [record["example_id"] for record in predict] == [0, 1]
    _, predict = classify(table, "--names=bert", "--keep=example_id")
    assert [record["example_id"] for record in predict] == ["x", "y"]
    train, predict = classify(table)
    assert train[0].keys() == predict[0].keys()  # Or `datasets` would refuse them.
