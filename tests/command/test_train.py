"""`train`, judged by what its vocabulary does."""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest

FILES = ["tokenizer.json", "tokenizer_config.json", "vocab.txt"]
BERT = Path(__file__).resolve().parents[2] / "vocab/bert-base-uncased.txt"
SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
STEMS = ["zorb", "quind", "flém", "grolt", "vexim", "plarn", "джук", "yumf"]
ENDINGS = ["ation", "ifying", "ously", "ments"]


def corpus(seed, lines=400):
    draw = random.Random(seed)

    def word():
        return draw.choice(STEMS).title() + draw.choice(["", *ENDINGS])

    return "".join(" ".join(word() for _ in range(8)) + ".\n" for _ in range(lines))


def train(wordpiece, folder, text, *flags, status=0):
    return wordpiece("train", f"--output_dir={folder}", *flags, stdin=text, status=status)


def entries(folder):
    return (folder / "vocab.txt").read_text().split("\n")[:-1]


def contents(folder):
    assert sorted(path.name for path in folder.iterdir()) == [".wordpiece-train.json", *FILES]
    return [(folder / name).read_bytes() for name in FILES]


def tokens(wordpiece, model, text):
    flags = [f"--vocab_file={model}", "--format=tokens", "--noadd_special_tokens"]
    return wordpiece("encode", *flags, stdin=text).stdout.decode().split()


def test_it_finds_the_stems_and_the_endings(wordpiece, tmp_path):
    words = (corpus(0) + ".").replace(".", " . ").split()
    alphabet = {letter for word in words for letter in word}
    inside = {letter for word in words for letter in word[1:]}
    size = len(SPECIALS) + len(alphabet) + len(inside) + len(STEMS) + len(ENDINGS)
    result = train(wordpiece, tmp_path, corpus(0), f"--vocab_size={size}", "--nodo_lower_case")
    found = entries(tmp_path)
    assert found[:5] == SPECIALS and len(set(found)) == size
    assert set(found[-12:]) == {*map(str.title, STEMS), *(f"##{ending}" for ending in ENDINGS)}
    for model in tmp_path, tmp_path / "tokenizer.json":
        assert tokens(wordpiece, model, "Flémously.") == ["Flém", "##ously", "."]
    per_word = len(tokens(wordpiece, tmp_path, corpus(0))) / (len(words) - 1)
    assert f"tokens per word after: {per_word:.2f}" in result.stderr.decode()
    assert b"with bert-base-cased" in result.stderr and b"warning" not in result.stderr


def test_lines_tables_counts_orders_and_threads_give_the_same_files(wordpiece, tmp_path):
    draw = random.Random(0)
    words = ["".join(draw.choices("abcde", k=draw.randint(1, 8))) for _ in range(20_000)]
    inputs = {
        "--threads=1": " ".join(words),
        "--threads=3": "\n".join(reversed(words)),
        "--text=body": "id,body\n" + "".join(f"1,{word.upper()}\n" for word in words),
        "--word_counts": "".join(f"{word}\t{count}\r\n" for word, count in Counter(words).items()),
    }
    results = []
    for flag, text in inputs.items():
        train(wordpiece, tmp_path, text, "--vocab_size=300", flag)
        results.append(contents(tmp_path))
    assert results[1:] == results[:-1] and len(entries(tmp_path)) == 300


def test_special_and_reserved_tokens_come_first(wordpiece, tmp_path):
    flags = ["--special_tokens=[UNK],<gene>", "--reserved_tokens=2", "--vocab_size=80"]
    train(wordpiece, tmp_path, corpus(0), *flags)
    first = ["[PAD]", "[CLS]", "[SEP]", "[MASK]", "[UNK]", "<gene>", "[unused0]", "[unused1]"]
    assert entries(tmp_path)[:8] == first
    assert tokens(wordpiece, tmp_path, "a<gene>Flém") == ["a", "<gene>", "flém"]


def test_a_limited_alphabet_keeps_the_commonest_letters(wordpiece, tmp_path):
    train(wordpiece, tmp_path, "ab ab ab abc ad ad", "--limit_alphabet=3", "--vocab_size=20")
    assert entries(tmp_path)[5:] == ["a", "b", "d", "##b", "##d", "ab", "ad"]


def test_extending_keeps_every_id_and_adds_what_saves_most(wordpiece, tmp_path):
    text = "zorbquind " * 9 + "the pharmacists " * 5 + "乾 " * 4 + "flemgrolt " * 2
    train(wordpiece, tmp_path, text, "--extend=bert-base-uncased", "--vocab_size=3")
    assert entries(tmp_path) == [*BERT.read_text().splitlines(), "zorbquind", "pharmacists", "乾"]
    config = json.loads((tmp_path / "tokenizer_config.json").read_text())
    assert (config["do_lower_case"], config["model_max_length"]) == (True, 512)


@pytest.mark.parametrize(("flags", "ids"), [([], 5), (["--strip_accents"], 2)])
def test_marks_are_kept_unless_they_are_to_be_stripped(wordpiece, tmp_path, flags, ids):
    words = "कुल कल ปู ป่ ปี"
    train(wordpiece, tmp_path, f"{words} " * 3, "--vocab_size=40", *flags)
    assert len(set(tokens(wordpiece, tmp_path, words))) == ids


def test_a_lone_vocabulary_with_marks_needs_a_flag(wordpiece, tmp_path):
    words = "कुल कल àáâ èéê ìíî"
    train(wordpiece, tmp_path, f"{words} " * 3, "--vocab_size=60")

    def encode(*flags, status=0):
        return wordpiece("encode", *flags, stdin=words, cwd=tmp_path, status=status)

    assert b"set strip_accents" in encode("--vocab_file=vocab.txt", status=1).stderr
    kept = encode("--vocab_file=.").stdout
    assert encode("--vocab_file=vocab.txt", "--strip_accents=false").stdout == kept
    for flag in "--strip_accents", "--do_lower_case":  # The second as in BERT's scripts.
        assert encode("--vocab_file=vocab.txt", flag).stdout != kept
    flags = "--input_file=-", "--pack", "--vocab_file=vocab.txt", "--strip_accents=false"
    wordpiece("pretrain", *flags, "--output_dir=out", stdin=words, cwd=tmp_path)
    shown = wordpiece("inspect", "--show=1", "out/train.tf_record", cwd=tmp_path).stdout
    assert "कुल" in shown.decode()
    for name in "tokenizer.json", "tokenizer_config.json":  # As in a checkpoint of Google's script.
        (tmp_path / name).unlink()
    assert b"tokenizer_config.json" in encode("--vocab_file=.", status=1).stderr


@pytest.mark.parametrize(
    ("config", "model", "named"),
    [
        ({}, {"model_type": "distilbert"}, "DistilBertTokenizer"),
        ({}, {"model_type": "bert", "tokenizer_class": "ElectraTokenizer"}, "ElectraTokenizer"),
        ({"tokenizer_class": "PreTrainedTokenizerFast"}, {"model_type": "bert"}, None),
    ],
)
def test_extending_keeps_the_class_and_the_settings(wordpiece, tmp_path, config, model, named):
    config |= {"padding_side": "left", "model_input_names": ["input_ids"], "do_lower_case": False}
    (tmp_path / "vocab.txt").write_text("\n".join([*SPECIALS, "a", "##a"]))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config | {"vocab_file": "/old"}))
    (tmp_path / "config.json").write_text(json.dumps(model))
    train(wordpiece, tmp_path / "new", "aa aa", f"--extend={tmp_path}", "--vocab_size=1")
    new = json.loads((tmp_path / "new/tokenizer_config.json").read_text())
    assert new == new | {"tokenizer_class": named} | config and "vocab_file" not in new


def test_extending_keeps_the_added_tokens(wordpiece, tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join([*SPECIALS, "a", "##a", "##b"]))
    (tmp_path / "added_tokens.json").write_text('{"covid": 8}')
    train(wordpiece, tmp_path / "new", "aab aab", f"--extend={tmp_path}", "--vocab_size=1")
    result = wordpiece("encode", f"--vocab_file={tmp_path}/new", stdin="aCovid aab")
    assert result.stdout == b"2 5 8 9 3\n"


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        (" \n\u200b", ["--vocab_size=99"], 1, "no word to train on"),
        ("abc", ["--vocab_size=9"], 2, "the alphabet takes 5 entries, beside 5 special"),
        ("abc", [], 2, "give --vocab_size"),
        ("a\t2\nb 3\n", ["--vocab_size=99", "--word_counts"], 1, "line 2: --word_counts needs"),
        ("a", ["--vocab_size=99", "--special_tokens=x,x"], 2, "listed twice"),
        ("a", ["--vocab_size=9", "--extend=bert-base-cased", "--reserved_tokens=1"], 2, "not go"),
    ],
)
def test_a_failure_leaves_the_earlier_files(wordpiece, tmp_path, text, flags, status, message):
    assert b"has use for only" in train(wordpiece, tmp_path, "a b", "--vocab_size=99").stderr
    before = contents(tmp_path)
    assert message in train(wordpiece, tmp_path, text, *flags, status=status).stderr.decode()
    assert contents(tmp_path) == before


@pytest.mark.skipif("WORDPIECE_SANITIZER" in os.environ, reason="a sanitizer takes memory too")
def test_words_that_never_repeat_stay_within_the_memory(wordpiece_path, tmp_path):
    draw = random.Random(0)
    text = "ж " + "".join(f"{draw.getrandbits(48):x} common\n" for _ in range(500_000))
    command = ["time", "--format=%M", wordpiece_path, "train", "--vocab_size=99", "--memory=64"]
    done = subprocess.run(
        [*command, f"--output_dir={tmp_path}"], input=text.encode(), capture_output=True, check=True
    )
    assert int(done.stderr.split()[-1]) < 64 * 1024 and b"were forgotten" in done.stderr
    assert {"ж", "common"} <= set(entries(tmp_path))


@pytest.mark.parametrize("name", ["added_tokens.json", "special_tokens_map.json"])
def test_a_file_of_an_earlier_model_is_refused(wordpiece, tmp_path, name):
    (tmp_path / name).write_text("{}")
    result = train(wordpiece, tmp_path, "a b", "--vocab_size=7", status=2)
    assert f"{name} would be loaded with the new vocabulary" in result.stderr.decode()
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["config.json", "bert_config.json", *FILES])
def test_a_folder_that_holds_a_model_is_refused_before_the_corpus(wordpiece, tmp_path, name):
    train(wordpiece, tmp_path, "a b", "--vocab_size=7")
    (tmp_path / name).write_text("{}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = train(wordpiece, tmp_path, "", "--vocab_size=7", status=2)
    assert f"{tmp_path / name} " in result.stderr.decode() and b"--overwrite" in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    train(wordpiece, tmp_path, "c d", "--vocab_size=7", "--overwrite")
    assert entries(tmp_path)[5:] == ["c", "d"]


def test_the_model_that_is_extended_is_not_overwritten(wordpiece, tmp_path):
    train(wordpiece, tmp_path, "a b", "--vocab_size=7")
    before = contents(tmp_path)
    result = train(wordpiece, tmp_path, "c c", f"--extend={tmp_path}/", "--vocab_size=1", status=2)
    assert b"would be overwritten" in result.stderr
    assert contents(tmp_path) == before


def test_a_reserved_token_that_is_special_has_one_entry(wordpiece, tmp_path):
    flags = ["--special_tokens=[unused1]", "--reserved_tokens=3", "--vocab_size=9"]
    train(wordpiece, tmp_path, "a", *flags)
    assert entries(tmp_path)[5:] == ["[unused1]", "[unused0]", "[unused2]", "a"]


def test_a_failure_makes_no_folder(wordpiece, tmp_path):
    train(wordpiece, tmp_path / "a/b", "abc", "--vocab_size=9", status=2)
    train(wordpiece, tmp_path / "a/b", "", "--vocab_size=9", status=1)
    assert list(tmp_path.iterdir()) == []
    wordpiece("train", "--output_dir=a/b/", "--vocab_size=10", stdin="abc", cwd=tmp_path)
    assert len(entries(tmp_path / "a/b")) == 10


@pytest.mark.parametrize("obstacle", ["file", "read-only"])
def test_a_folder_that_cannot_be_made_is_refused_before_the_corpus(wordpiece, tmp_path, obstacle):
    (tmp_path / "file").touch()
    (tmp_path / "read-only").mkdir(0o555)
    if os.access(tmp_path / "read-only", os.W_OK) and obstacle == "read-only":
        pytest.skip("this user may write anywhere")
    result = train(wordpiece, tmp_path / obstacle / "a/b", "", "--vocab_size=9", status=1)
    assert b"cannot make the folder" in result.stderr


@pytest.mark.parametrize(
    "flags", ["--limit_alphabet=20 --vocab_size=60", "--extend=bert-base-uncased --vocab_size=1"]
)
def test_the_summary_agrees_with_stats(wordpiece, tmp_path, flags):
    text = corpus(0) + "乾 乾 坤 " * 50 + ("a" * 300 + " ") * 20
    summary = train(wordpiece, tmp_path, text, *flags.split()).stderr.decode()
    for when, model in ("before", "bert-base-uncased"), ("after", tmp_path):
        true = json.loads(wordpiece("stats", "--json", f"--vocab_file={model}", stdin=text).stdout)
        unknown = true["unknown_tokens"] / true["tokens"]
        assert f"{when}: {true['tokens_per_word']:.2f}, and {unknown:.2%} [UNK], with" in summary
    distinct = len({*corpus(0).replace(".", " . ").split(), "乾", "坤"})
    assert f"{true['words']} words, {distinct} of them distinct" in summary
    warning = f"--limit_alphabet=20 makes {true['unknown_tokens'] - 20} of {true['words']} words"
    assert (warning in summary) == ("--limit_alphabet" in flags)
