"""`chunk`, by its promises, on seeded random text in many scripts."""

import json
import random
import textwrap
from itertools import pairwise

import pytest

WORDS = [
    *["the", "unbelievably", "Zürich", "don't", "3.14", "e.g.", "e\u0301te\u0301", "[SEP]"] * 3,
    *["ΟΔΟΣ", "достопримечательность", "東京都", "これはペンです", "한국어", "مرحبا", "नमस्ते", "😀"],
    *["สวัสดีครับผมชื่อสมชาย", "\u200b", "\ufeff", "x" * 90, "y" * 300, "(", ")", "»"],
]
GAPS = [" "] * 12 + ["", ", ", ". ", "。", "!\n", "\n", "\n\n", "\r\n\r\n", "\u00a0", "\u2029"]
GAPS += [" "] * 12 + ["\n# ", "\n```\n", "\n- ", "\n| ", "\n===\n", "\t"]


def document(seed, words):
    draw = random.Random(seed)
    return "".join(draw.choice(WORDS) + draw.choice(GAPS) for _ in range(words))


def write_rows(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def chunk_texts(wordpiece, text, *flags):
    return [chunk["text"] for chunk in lines_of(wordpiece("chunk", *flags, stdin=text))]


@pytest.mark.parametrize(("max_tokens", "overlap"), [(5, 0), (6, 3), (12, 0), (24, 6), (128, 32)])
@pytest.mark.parametrize(
    "model", [["--dialect=huggingface"], ["--vocab_file=bert-base-multilingual-cased"], []]
)
def test_chunks_are_slices_that_fit_and_lose_no_token(
    wordpiece, tmp_path, model, max_tokens, overlap
):
    texts = [document(seed, seed * 5) for seed in range(40)]
    source = write_rows(tmp_path / "documents.jsonl", texts)
    flags = [f"--max_tokens={max_tokens}", f"--overlap={overlap}", "--text=text", *model]
    chunks = lines_of(wordpiece("chunk", source, *flags))

    def encode(path, *more):
        return lines_of(wordpiece("encode", path, "--text=text", "--format=jsonl", *model, *more))

    again = encode(write_rows(tmp_path / "chunks.jsonl", (chunk["text"] for chunk in chunks)))
    for chunk, row in zip(chunks, again, strict=True):
        assert chunk["text"] == texts[chunk["document"]][chunk["start"] : chunk["end"]]
        assert 2 < chunk["token_count"] == len(row["ids"]) <= max_tokens
    for number, row in enumerate(encode(source, "--noadd_special_tokens")):
        own = [chunk for chunk in chunks if chunk["document"] == number]
        assert [chunk["chunk"] for chunk in own] == list(range(len(own)))
        held = {at for chunk in own for at in range(chunk["start"], chunk["end"])}
        assert all(start in held and end - 1 in held for start, end in row["offsets"])
        for before, after in pairwise(own):
            assert before["start"] < after["start"] and before["end"] < after["end"]
            shared = [at for at, _ in row["offsets"] if after["start"] <= at < before["end"]]
            assert len(shared) <= overlap


def test_a_chunk_ends_at_a_paragraph_or_a_sentence_or_a_word(wordpiece):
    text = (
        "One two. Three\nfour.\n\nFive e.g. six. Seven eight nine ten one two three four five six"
    )
    assert chunk_texts(wordpiece, text, "--max_tokens=11") == [
        "One two. Three\nfour.",
        "Five e.g. six.",
        "Seven eight nine ten one two three four five",
        "six",
    ]
    assert chunk_texts(wordpiece, "他说：「好。」我们走吧", "--max_tokens=11") == [
        "他说：「好。」",
        "我们走吧",
    ]


def test_an_overlap_starts_at_a_word(wordpiece):
    assert chunk_texts(wordpiece, "a b unaffable c d e", "--max_tokens=8", "--overlap=3") == [
        "a b unaffable c",
        "c d e",
    ]


@pytest.mark.parametrize("unit", ["chars", "bytes"])
def test_a_long_file_gives_the_chunks_of_the_same_text_in_a_row(wordpiece, tmp_path, unit):
    text = "a" + document(1, 40_000)
    (tmp_path / "long.txt").write_bytes(text.encode())
    flags = ["--max_tokens=100", "--overlap=20", f"--offsets={unit}"]
    in_parts = lines_of(wordpiece("chunk", tmp_path / "long.txt", *flags))
    row = write_rows(tmp_path / "row.jsonl", [text])
    whole = lines_of(wordpiece("chunk", row, "--text=text", *flags))
    assert [{**c, "file": ""} for c in in_parts] == [{**c, "file": ""} for c in whole]
    assert len(text.encode()) > 2 * 256 * 1024


@pytest.mark.parametrize(
    ("flags", "text", "message"),
    [
        (["--max_tokens=2"], "a", "leaves no room"),
        (["--max_tokens=10", "--overlap=8"], "a", "leaves no room"),
        (["--max_tokens=3"], "한", 'too few for the character "한"'),
    ],
)
def test_too_little_room_is_refused(wordpiece, flags, text, message):
    assert message in wordpiece("chunk", *flags, stdin=text, status=2).stderr.decode()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\u2028"])
def test_any_line_end_makes_a_blank_line(wordpiece, end):
    text = f"a{end}{end}b{end}c. D e"
    assert chunk_texts(wordpiece, text, "--max_tokens=7") == ["a", f"b{end}c. D e"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Я! и т. д и в с", "Я!"),
        ("a. „B.“ C d e f", "a. „B.“"),
        ("ა ბ. გ დ ე ვ ზ", "ა ბ."),
    ],
)
def test_sentences_end_by_the_rules_of_their_script(wordpiece, text, first):
    assert chunk_texts(wordpiece, text, "--max_tokens=9")[0] == first


@pytest.fixture
def short_model(tmp_path):
    files = {
        "vocab.txt": "[UNK]\n[CLS]\n[SEP]\na\n",
        "tokenizer_config.json": '{"model_max_length": 512}',
        "sentence_bert_config.json": '{"max_seq_length": 128}',
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    return f"--vocab_file={tmp_path}"


def test_the_size_is_the_models_limit_up_to_256(wordpiece, short_model):
    def first_size(*flags):
        return lines_of(wordpiece("chunk", *flags, stdin="a " * 2000))[0]["token_count"]

    assert first_size(short_model) == 128
    assert first_size() == 256
    assert first_size("--max_tokens=1024") == 1024  # A built-in name is only a vocabulary.
    refused = wordpiece("chunk", short_model, "--max_tokens=129", stdin="", status=2)
    assert b"at most 128" in refused.stderr


@pytest.mark.parametrize("prefix", ["passage: ", "un"])
def test_a_chunk_fits_after_its_prefix(wordpiece, tmp_path, prefix):
    text = document(3, 400)
    chunks = lines_of(wordpiece("chunk", "--max_tokens=16", f"--prefix={prefix}", stdin=text))
    rows = write_rows(tmp_path / "rows.jsonl", (prefix + chunk["text"] for chunk in chunks))
    again = lines_of(wordpiece("encode", rows, "--text=text", "--format=jsonl"))
    assert [len(row["ids"]) for row in again] == [chunk["token_count"] for chunk in chunks]
    assert max(chunk["token_count"] for chunk in chunks) == 16
    assert all(chunk["text"] == text[chunk["start"] : chunk["end"]] for chunk in chunks)


@pytest.mark.parametrize(
    "line",
    [
        "| lamp {0} | Blue. Large | shelf |",
        "- lamp {0} is blue. It stands on\n  the shelf",
        "{0}. lamp on the shelf",
        "lamp {0},blue and large,on the shelf",
        "lamp {0}\tBlue. Large",
        "lamp number {0}",
        "2024-01-0{0} 10:00:01 lamp[12] is now on",
    ],
)
def test_rows_and_items_stay_whole(wordpiece, line):
    lines = [line.format(number) for number in range(20)]
    for size in (23, 30, 37):
        chunks = chunk_texts(
            wordpiece, "\n".join(lines), f"--max_tokens={size}", "--input_format=lines"
        )
        assert len(chunks) > 1
        assert all(chunk.startswith(tuple(lines)) for chunk in chunks)


def test_wrapping_does_not_change_the_chunks_of_prose(wordpiece):
    sentence = "The boat from London, which was late, went down the river " * 4 + "at last. "
    text = (sentence + "It rained. ") * 5
    wrapped = chunk_texts(wordpiece, textwrap.fill(text, 60), "--max_tokens=40")
    assert [chunk.replace("\n", " ") for chunk in wrapped] == chunk_texts(
        wordpiece, text, "--max_tokens=40"
    )


@pytest.mark.parametrize("overlap", [0, 3])
@pytest.mark.parametrize("heading", ["## Tickets", "# Fares\n\n## Tickets", "Tickets\n---"])
def test_a_heading_starts_a_chunk_and_never_ends_one(wordpiece, heading, overlap):
    text = f"They leave.\n\n{heading}\n\n" + "Buy them on board. " * 5
    first, second, *_ = chunk_texts(wordpiece, text, "--max_tokens=16", f"--overlap={overlap}")
    assert first == "They leave."
    assert second.startswith(f"{heading}\n\nBuy") and second.endswith("board.")


@pytest.mark.parametrize("overlap", [0, 4])
def test_code_is_cut_only_if_it_cannot_fit(wordpiece, overlap):
    code = "```sh\n# no heading\nmake all\n\nmake test\n```"
    text = f"Run these two lines:\n{code}\nThat is all."
    assert code in chunk_texts(wordpiece, text, "--max_tokens=16", f"--overlap={overlap}")
    assert chunk_texts(wordpiece, code, "--max_tokens=14") == code.split("\n\n")


def test_keep_carries_columns_as_text(wordpiece, tmp_path):
    rows = [{"url": "/007", "id": 7, "tags": ["a"], "text": "One. Two."}, {"text": "Three"}]
    source = tmp_path / "pages.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = ["--text=text", "--keep=url,id,tags", "--max_tokens=4"]
    chunks = lines_of(wordpiece("chunk", source, *flags))
    assert [(c["text"], c["url"], c["id"], c["tags"]) for c in chunks] == [
        ("One.", "/007", "7", '["a"]'),
        ("Two.", "/007", "7", '["a"]'),
        ("Three", None, None, None),
    ]
    assert b"two columns" in wordpiece("chunk", source, flags[0], "--keep=text", status=2).stderr
    assert b"--text" in wordpiece("chunk", source, "--keep=url", status=2).stderr


def test_parquet_needs_the_command_of_pip(wordpiece, tmp_path):
    result = wordpiece("chunk", f"--output={tmp_path}/chunks.parquet", stdin="a", status=1)
    assert b"pip install" in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["chunk", "stats"])
def test_a_word_of_over_16_mib_is_refused(wordpiece, command):
    wordpiece(command, stdin="b\n" + "a" * 16_000_000 + " c")
    refused = wordpiece(command, stdin="b\n" + "a" * 17_000_000, status=1)
    assert b"standard input, line" in refused.stderr and b"16 MiB" in refused.stderr
