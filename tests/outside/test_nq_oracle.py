"""`wordpiece nq` against the plain-Python conversion, on seeded random pages."""

import json
import random

import nq_python
import pytest

WORDS = [
    *["the", "Fox", "unbelievably", "1,204", "Zürich", "日本", "a<b", ".", "don't", "\u200b"] * 5,
    *["[1]", "[", "]", "[SEP]", "[Q]", "x[y]", "[]", "\u00a0", "5\u00a0km", "[a\u00a0b]"],
]
BLOCKS = [("P", None), ("Ul", "Li"), ("Ol", "Li"), ("Dl", "Dd"), ("Table", "Tr"), ("H2", None)]


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return nq_python.load_tokenizer(tmp_path_factory.mktemp("vocabulary"))


def add_block(rng, tokens, candidates, tag, inner, top_level=True):
    candidate = {"start_token": len(tokens), "top_level": top_level}
    candidates.append(candidate)
    tokens.append(f"<{tag}>")
    if inner:
        for _ in range(rng.randrange(4)):
            add_block(rng, tokens, candidates, inner, None, top_level=False)
    else:
        tokens += rng.choices(WORDS, k=rng.randrange(12))
    tokens.append(f"</{tag}>")
    candidate["end_token"] = len(tokens)


def random_annotation(rng, candidates):
    index = rng.randrange(-1, len(candidates))
    extent = candidates[index] if index >= 0 else {"start_token": -1, "end_token": -1}
    edges = range(extent["start_token"], extent["end_token"] + 1)
    cuts = sorted(rng.sample(edges, 2 * rng.randint(0, min(2, len(edges) // 2))))
    return {
        "long_answer": {**extent, "candidate_index": index},
        "short_answers": [
            {"start_token": s, "end_token": e} for s, e in zip(cuts[::2], cuts[1::2], strict=True)
        ],
        "yes_no_answer": rng.choice(["NONE", "YES", "NO"]),
    }


def random_example(rng):
    tokens, candidates = ["Title"], []
    for _ in range(rng.choice([0, 2, 5, 9, 70])):
        add_block(rng, tokens, candidates, *rng.choice(BLOCKS))
    example = {
        "example_id": rng.randint(-(2**62), 2**62),
        "question_text": " ".join(rng.choices(WORDS, k=rng.randrange(9))),
        "long_answer_candidates": candidates,
        "annotations": [random_annotation(rng, candidates) for _ in range(rng.randrange(4))],
    }
    if rng.random() < 0.5:
        example["document_text"] = " ".join(tokens)
    else:
        spaced = [token.replace("Fox", "F ox") for token in tokens]
        example["document_tokens"] = [{"token": t, "html_token": t[0] == "<"} for t in spaced]
    return dict(rng.sample(list(example.items()), len(example)))


@pytest.mark.parametrize("seed", range(12))
def test_records_equal_those_of_plain_python(wordpiece, tokenizer, tmp_path, seed):
    rng = random.Random(seed)
    settings = nq_python.Settings(
        is_training=seed % 3 != 0,
        max_seq_length=rng.choice([24, 64, 200]),
        doc_stride=rng.choice([7, 32, 128]),
        max_query_length=rng.choice([3, 16]),
        max_contexts=rng.choice([1, 4, 48, 100]),
        max_position=rng.choice([2, 50]),
        skip_nested_contexts=seed % 4 != 0,
        include_unknowns=rng.choice([-1, 1]),
    )
    examples = [random_example(rng) for _ in range(150)]
    path = tmp_path / "pages.jsonl"
    path.write_text("".join(json.dumps(example) + "\n" for example in examples))
    split, flag = ("train", "train_file") if settings.is_training else ("eval", "predict_file")
    output = ["--format=jsonl", "--names=bert", "--shuffle=false", f"--output_dir={tmp_path}"]
    wordpiece("nq", f"--{flag}={path}", *output, *settings.flags())

    expected = [r for example in examples for r in nq_python.convert(example, tokenizer, settings)]
    lines = (tmp_path / f"{split}.jsonl").read_bytes().splitlines()
    for line, record in zip(lines, expected, strict=True):
        assert json.loads(line) == record
