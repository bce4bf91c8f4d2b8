"""Long CoNLL files, whose plain lines take a faster way than the others."""

import random

import pytest
from test_tag import A, B, conll, labels, run

__all__ = ["run"]

WORDS = ["a", "b", "#", "#a", "-", "-DOCSTAR", "-" * 12, "ﬁ", "x" * 70, "[SEP]", "\x01", "b.c"]
# Pairs that differ only in a byte that the cache of tags does not hash.
TAGS = ["O", "B-X", "I-X", "B-LOC", "B-LAC", "B-a-long-kind-of-name", "B-a-lung-kind-of-name"]
LINES = {
    "tabs": "{word}\t{tag}",
    "spaces": "{word} NN {tag}",
    "numbered": "{number}\t{word}\t{tag}\t-\t-",
    "wide": "{word}" + "\t_" * 250 + "\t{tag}",
}


def random_sentences(words, lengths):
    draw = random.Random(0)
    return [(["a", *draw.choices(words, k=n)], draw.choices(TAGS, k=n + 1)) for n in lengths]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LINES)
def test_a_blank_at_the_end_of_each_line_changes_nothing(run, layout, ending):
    sentences = random_sentences(WORDS, [*range(30), 1100, *range(30)])
    results = []
    for blank in ("", " "):
        text = conll(LINES[layout] + blank + ending, after=ending, sentences=sentences)
        run("--recipe=run_ner", "--max_seq_length=2048", "--padding=false", train=text)
        results.append((run.records(), run.lines("train.report.jsonl")))
    assert len(results[0][0]) == len(sentences)
    assert results[0] == results[1]


@pytest.mark.parametrize("threads", [1, 3])
def test_each_word_keeps_its_tag_through_many_batches(run, threads):
    sentences = random_sentences(["a", "b"], [n % 40 for n in range(1500)])
    run(f"--threads={threads}", "--padding=false", train=conll(sentences=sentences))
    ids = [[{"a": A, "b": B}[word] for word in words] for words, _ in sentences]
    assert [row[1:-1] for row in run.ids()] == ids
    assert labels(run) == [[sorted(TAGS).index(tag) for tag in tags] for _, tags in sentences]


def test_a_fault_among_plain_lines_gets_its_line(run):
    lines = ["a\tO\n"] * 5000
    lines[3210] = "a\n"
    assert "line 3211: this line has 1 column" in run(train="".join(lines), status=1).messages
    lines[3210] = "a\tB-X\n"
    run("--labels=O", train="".join(lines), status=1)
    assert 'line 3211: the tag "B-X" is unknown' in run.messages
