"""`wordpiece squad`: reading, windows and labels. tests/outside compares it with run_squad.py."""

import gzip
import json
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOKENS = (ROOT / "vocab/bert-base-uncased.txt").read_text("utf-8").split("\n")
MILL = "The mill at Stone Bridge ground rye (1801-1899)."


def question(text="Stone Bridge", start=12, name="q", **more):
    return {
        "id": name,
        "question": "Where?",
        "answers": [{"text": text, "answer_start": start}],
        **more,
    }


def nested(*questions, context=MILL):
    return {"data": [{"title": "t", "paragraphs": [{"context": context, "qas": list(questions)}]}]}


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def tokens(ids):
    return " ".join(TOKENS[each] for each in ids)


@dataclass
class Result:
    records: list
    report: list
    manifest: dict
    summary: str

    @property
    def labels(self):
        spans = ((r["input_ids"], r["start_positions"], r["end_positions"]) for r in self.records)
        return [tokens(ids[start : end + 1]) for ids, start, end in spans]

    @property
    def reasons(self):
        return [(line["id"], line["action"], line["reason"]) for line in self.report]


@pytest.fixture
def convert(wordpiece, tmp_path):
    """Converts a document, or bytes, in file order. A run that is to fail gives its message."""

    def run(data, *flags, split="train", status=0):
        path, out = tmp_path / "in.json", tmp_path / "out"
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        source = "--train_file" if split == "train" else "--predict_file"
        common = [
            source,
            path,
            "--output_dir",
            out,
            "--format=jsonl",
            "--names=bert",
            "--noshuffle",
        ]
        messages = wordpiece("squad", *common, *flags, status=status).stderr.decode()
        if status != 0:
            return messages
        manifest = json.loads((out / f"{split}.manifest.json").read_text())
        lines = [read_lines(out / f"{split}.{kind}") for kind in ("jsonl", "report.jsonl")]
        return Result(*lines, manifest, messages)

    return run


def test_a_record_has_the_features_of_run_squad(convert):
    data = nested(question("rye", 4), context="Old rye")
    assert convert(data, "--max_seq_length=9", "--max_query_length=2").records == [
        {
            "unique_ids": 1000000000,
            "input_ids": [101, 2073, 1029, 102, 2214, 20926, 102, 0, 0],
            "input_mask": [1, 1, 1, 1, 1, 1, 1, 0, 0],
            "segment_ids": [0, 0, 0, 0, 1, 1, 1, 0, 0],
            "start_positions": 5,
            "end_positions": 5,
            "is_impossible": 0,
        }
    ]
    [record] = convert(data, "--max_seq_length=9", "--max_query_length=2", split="eval").records
    assert list(record) == ["unique_ids", "input_ids", "input_mask", "segment_ids"]


def test_special_ids_and_padding_are_those_of_the_vocabulary(convert, tmp_path):
    vocab = tmp_path / "vocab.txt"
    vocab.write_text("\n".join(["[SEP]", "rye", *map(str, range(200)), "[PAD]", "[UNK]", "[CLS]"]))
    flags = ["--vocab", vocab, "--max_seq_length=8", "--max_query_length=1"]
    result = convert(nested(question("rye", 0), context="rye"), *flags)
    assert result.records[0]["input_ids"] == [204, 203, 0, 1, 0, 202, 202, 202]
    assert "[UNK]: 50.00% of tokens; truncated: 100.00% of questions" in result.summary


ROW = {
    "id": 7,
    "question": "Where?",
    "context": MILL,
    "answers": {"text": ["Stone Bridge", "mill"], "answer_start": [12, 4]},
}
PLAIN = json.dumps(nested(question()), indent=1)


@pytest.mark.parametrize(
    "data",
    [
        ROW,
        [ROW],
        {"version": 1, "data": [ROW]},
        {"data": "a column", **ROW},
        {**ROW, "answers": {"answer_start": 12, "text": "Stone Bridge"}},
        {**ROW, "answers": question()["answers"]},
        nested(question())["data"],
        {
            "data": [
                {"paragraphs": [{"qas": [dict(reversed(question().items()))], "context": MILL}]}
            ]
        },
        nested(question(start="12")),
        nested(question(start=12.0, is_impossible="False")),
        b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.encode("utf-16"),
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
    ids=lambda _: "",
)
def test_all_layouts_give_the_same_record(convert, data):
    expected = convert(nested(question()))
    assert expected.labels == ["stone bridge"]
    assert convert(data).records == expected.records


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("layout", ["nested", "rows"])
def test_a_file_saved_another_way_gives_the_same_records(convert, layout, encoding, line_end):
    context = "Zoë\u2019s “Café” took €5 — in Málaga."
    asked = [question(text, context.index(text), text) for text in ("Café", "€5", "Málaga")]
    if layout == "nested":
        text = json.dumps(nested(*asked, context=context), ensure_ascii=False, indent=1)
    else:
        text = "\n".join(json.dumps({**q, "context": context}, ensure_ascii=False) for q in asked)
    clean = convert(text.encode())
    assert clean.labels == ["cafe", "€ ##5", "malaga"]
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    saved = convert((mark + text).replace("\n", line_end).encode(encoding), "--encoding=cp1252")
    assert (saved.records, saved.report) == (clean.records, [])


@pytest.mark.parametrize("align", ["reference", "offsets"])
def test_answer_start_counts_a_lone_surrogate(convert, align):
    context = "\ud83d\ud83d a b a ro\udc00ad"
    asked = question("a", 3), question("b", 5), question("ro\udc00ad", 9)
    result = convert(nested(*asked, context=context), f"--align={align}")
    assert result.labels == ["a", "b", "road"]
    assert [record["start_positions"] for record in result.records] == [4, 5, 7]
    assert result.manifest["reasons"] == {"lone_surrogate": 4}


def test_an_invalid_byte_is_refused_since_it_may_shift_a_label(convert):
    document = nested(question("a", 7), context="ééé ?? a a")
    data = json.dumps(document, ensure_ascii=False).encode().replace(b"??", b"\xff\xff")
    assert "line 1, column 58: the byte 0xFF" in convert(data, status=1)


def test_rows_keep_their_own_context(convert):
    other = {**ROW, "context": MILL.replace("rye", "oats")}
    result = convert("\n\n".join(map(json.dumps, [ROW, ROW, other, ROW])).encode())
    assert ["rye" in tokens(r["input_ids"]) for r in result.records] == [True, True, False, True]


def test_version_2_is_detected(convert):
    data = nested(
        question(),
        question(answers=[], is_impossible=True, name="b"),
        question(answers=[], name="c"),
    )
    found = convert(data)
    assert [record["is_impossible"] for record in found.records] == [0, 1, 1]
    assert found.labels == ["stone bridge", "[CLS]", "[CLS]"]
    assert found.manifest["meta_data"]["version_2_with_negative"] is True
    assert convert(nested(question())).manifest["meta_data"]["version_2_with_negative"] is False
    denied = convert(data, "--version_2_with_negative=false")
    assert denied.reasons == [("b", "skipped", "no_answer"), ("c", "skipped", "no_answer")]


@pytest.mark.parametrize(
    "flag",
    ["--doc_stride=5", "--doc_stride=41", "--doc_stride=900", "--doc_overlap=0", "--doc_overlap=9"],
)
def test_windows_cover_the_context(convert, flag):
    words = random.Random(1).sample([t for t in TOKENS if t.isascii() and t.isalpha()], 333)
    data = nested(question(words[200], len(" ".join(words[:200])) + 1), context=" ".join(words))
    result = convert(data, "--max_seq_length=50", "--max_query_length=2", flag)
    room, value = 45, int(flag.partition("=")[2])
    step = min(value, room) if "stride" in flag else room - value
    windows = [words[start : start + room] for start in range(0, len(words) - room + step, step)]
    assert [
        tokens(r["input_ids"][4 : sum(r["input_mask"]) - 1]).split() for r in result.records
    ] == windows
    assert result.labels == [words[200] if words[200] in window else "[CLS]" for window in windows]


@pytest.mark.parametrize(
    ("context", "text", "start", "label"),
    [
        (MILL, "1899", 42, "1899"),
        (MILL, "Sto", 12, "stone"),
        (MILL, "Stone Bridge", 13, "stone bridge"),
        (MILL, "rye", 32 - len(MILL), "rye"),
        ("a-a-a-b a", "a-a-b", 2, "a - a - b"),
        ("old\u202frye", "old rye", 0, "old rye"),
    ],
)
def test_reference_labels(convert, context, text, start, label):
    result = convert(nested(question(text, start), context=context), "--align=reference")
    assert (result.labels, result.report) == ([label], [])


def test_only_offsets_label_the_second_occurrence_in_a_word(convert):
    data = nested(question("北京", 3), context="北京和北京")
    reference, offsets = convert(data, "--align=reference"), convert(data)
    assert [each.records[0]["start_positions"] for each in (reference, offsets)] == [4, 7]
    assert reference.report == offsets.report == []


def test_japanese_labels_are_at_their_characters(convert):
    context = (
        "川沿いの水車は、春にひらき、秋にとじる。水車の持ち主は川上さんで、川下にも水車がある。"
    )
    spans = [
        (i, i + len(text))
        for text in ("水車", "川", "ひらき", "川上さん", "秋")
        for i in range(len(context))
        if context.startswith(text, i)
    ]
    data = nested(
        *(question(context[i:j], i, str(n)) for n, (i, j) in enumerate(spans)), context=context
    )
    model = "--vocab=bert-base-multilingual-cased"
    vocab = (ROOT / "vocab/bert-base-multilingual-cased.txt").read_text("utf-8").split("\n")

    def covered(record):
        ids = record["input_ids"]
        pieces = [vocab[each].removeprefix("##") for each in ids]
        first = record["segment_ids"].index(1)
        ends = record["start_positions"], record["end_positions"] + 1
        return [len("".join(pieces[first:end])) for end in ends]

    def misses(*flags):
        found = map(covered, convert(data, model, *flags).records)
        return sum(
            not (i - 1 <= a <= i and j <= b <= j + 1)
            for (i, j), (a, b) in zip(spans, found, strict=True)
        )

    assert misses() == 0
    assert misses("--align=reference") > 0


TWICE = "rye is sold where oats were, and rye is dear"


@pytest.mark.parametrize(
    ("context", "text", "start", "position", "reason"),
    [
        (TWICE, " rye", 32, 13, None),
        ("old\u00a0rye", "old\u00a0rye", 0, 4, None),
        (TWICE, "ye", 34, 13, None),
        (TWICE, " rye\n", 33, 13, "answer_trimmed"),
        (TWICE, "RYE", 33, 13, "answer_case"),
        ("🌾" * 11 + " rye rye rye rye", "rye", 23, 5, "start_in_utf16"),
        ("§" * 12 + " rye, rye and rye", "rye", 25, 16, "start_in_bytes"),
        ("\r\n" * 9 + "rye rye", "rye", 9, 4, "start_without_cr"),
        (TWICE, "rye", 30, 13, "start_nearby"),
        (TWICE, "oats", 0, 8, "start_by_search"),
        (TWICE, "oats", 999, 8, "start_by_search"),
        (TWICE, "oats", -1, 8, "start_by_search"),
        (TWICE, "oats", None, 8, "start_by_search"),
        (TWICE, "is sold where oats wer", 1, 5, "start_nearby"),
        ("goats eat oats", "oats", 0, 6, "start_by_search"),
        ("北京和南京", "南京", None, 7, "start_by_search"),
        (TWICE, "rye", "\uff13\uff13", 13, None),
    ],
)
def test_offsets_repair(convert, context, text, start, position, reason):
    result = convert(nested(question(text, start), context=context))
    assert result.records[0]["start_positions"] == position
    assert result.reasons == ([("q", "repaired", reason)] if reason else [])


@pytest.mark.parametrize(
    ("bad", "align", "reason"),
    [
        (question("oats", 0), "reference", "answer_not_at_start"),
        (question("oats", 999), "reference", "bad_answer_start"),
        (question("oats", 10**30), "reference", "bad_answer_start"),
        (question("oats", "soon"), "reference", "bad_answer_start"),
        (question(None), "reference", "no_answer"),
        (question(answers=[], is_impossible=False), "reference", "no_answer"),
        ({"id": "q", "question": "Where?"}, "reference", "no_answer"),
        (question(question=None), "reference", "no_question"),
        (question("barley", 0), "offsets", "answer_not_found"),
        (question("rye", 17), "offsets", "answer_ambiguous"),
        (question("old", 0), "offsets", "answer_not_found"),
        (question(" ", 3), "offsets", "answer_empty"),
    ],
)
def test_a_skipped_question_is_reported(convert, bad, align, reason):
    data = nested(bad, question("sold", 7, name="good"), context=TWICE)
    result = convert(data, "--align", align)
    assert (result.labels, result.reasons) == (["sold"], [("q", "skipped", reason)])
    assert (result.manifest["examples"], result.manifest["reasons"][reason]) == (2, 1)
    assert "skipped 1: " in result.summary
    assert '"q" would be skipped' in convert(data, "--align", align, "--strict", status=1)


def test_quiet_does_not_hide_that_questions_were_left_out(convert):
    assert (
        "1 of 2 questions left out"
        in convert(nested(question("oats"), question()), "--quiet").summary
    )
    assert convert(nested(question(start=13)), "--quiet").summary == ""


def test_an_answer_longer_than_a_window_is_left_out(convert):
    data = nested(question(MILL, 0), question("mill", 4, name="short"))
    flags = ["--max_seq_length=9", "--max_query_length=2"]
    result = convert(data, *flags)
    assert result.labels[0] == "mill"
    assert result.reasons == [("q", "skipped", "answer_fits_no_window")]
    reference = convert(data, *flags, "--align=reference")
    assert reference.labels == ["[CLS]"] * len(result.labels) + result.labels
    assert reference.reasons == [("q", "kept", "answer_fits_no_window")]


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ([], 192),
        (["--max_seq_length=100"], 64),
        (["--max_seq_length=48"], 24),
        (["--doc_overlap=300"], 80),
    ],
)
def test_no_question_is_cut_unasked(convert, flags, limit):
    def asking(length):
        return nested(question("rye", 0, question="why " * length), context="rye")

    assert convert(asking(limit), *flags).records[0]["start_positions"] == limit + 2
    assert "--max_query_length" in convert(asking(limit + 1), *flags, status=1)
    cut = convert(asking(limit + 1), *flags, "--max_query_length=5")
    assert cut.records[0]["start_positions"] == 7


def test_the_reference_cuts_a_question_as_run_squad_does(convert):
    data = nested(question("rye", 0, question="why " * 70), context="rye")
    assert convert(data, "--align=reference").records[0]["start_positions"] == 66


def test_ids_may_repeat_only_in_training(convert):
    data = nested(*(question(name=name) for name in "cbcab"))
    assert len(convert(data).records) == 5
    assert '"b" is repeated (2 repeats' in convert(data, split="eval", status=1)


def test_a_question_without_context_or_id_is_reported_by_its_place(convert):
    rows = [ROW, {"question": "Who?", "context": "\u200b"}, {"id": "\x1b[2J", "question": "Who?"}]
    result = convert("\n".join(map(json.dumps, rows)).encode(), split="eval")
    assert len(result.records) == 1
    assert result.reasons == [(name, "skipped", "no_context") for name in ("2:1#1", "\x1b[2J")]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (PLAIN[:-30].encode(), ["line "]),
        (PLAIN.replace('"Where?",', '"Where?"').encode(), ["line 12, column 8"]),
        (b"id,question\n1,Who?\n", ['no column "context"']),
        (b"", ["there is no question"]),
        (b"[" * 300, ["line 1"]),
        (b'{"data":[' * 300, ["256"]),
        ({"rows": []}, ["not SQuAD"]),
        ({"context": MILL}, ['neither "qas"']),
        (nested(question(is_impossible="maybe")), ["is_impossible"]),
        (nested(question("oats")), ["no usable question", "not in the context"]),
    ],
    ids=lambda _: "",
)
def test_bad_data_is_refused(convert, tmp_path, data, words):
    message = convert(data, status=1)
    assert all(word in message for word in ["in.json", *words]), message
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "word"),
    [
        (["--doc_stride=0"], "doc_stride"),
        (["--max_seq_length=67", "--max_query_length=64"], "max_query_length"),
        (["--max_seq_length=1048577"], "max_seq_length"),
        (["--doc_overlap=380"], "doc_overlap"),
        (["--doc_overlap=3", "--doc_stride=3"], "not both"),
        (["--do_predict"], "--do_predict needs --predict_file"),
        (["--do_train=false"], "nothing to convert"),
        (["--format=npy", "--compression=gzip"], "--compression"),
        (["--output_dir="], "--output_dir"),
    ],
)
def test_impossible_settings_are_refused(convert, flags, word):
    assert word in convert(ROW, *flags, status=2)


def test_a_run_squad_command_line_works(wordpiece, tmp_path):
    bert, sample = tmp_path / "uncased_L-12_H-768_A-12", ROOT / "examples/squad-sample.json"
    bert.mkdir()
    (bert / "bert_config.json").write_text('{"hidden_size": 768, "max_position_embeddings": 512}')
    flags = [
        *[f"--vocab_file={ROOT}/vocab/bert-base-uncased.txt", f"--output_dir={tmp_path}/out/"],
        *[
            f"--bert_config_file={bert}/bert_config.json",
            f"--init_checkpoint={bert}/bert_model.ckpt",
        ],
        *[
            "--do_train=True",
            f"--train_file={sample}",
            "--do_predict=True",
            f"--predict_file={sample}",
        ],
        *["--train_batch_size=4", "--learning_rate=3e-5", "--num_train_epochs=2.0"],
        *["--use_tpu=True", "--tpu_name=", "--version_2_with_negative=True"],
    ]
    messages = wordpiece("squad", *flags).stderr.decode()
    for words in ["--learning_rate", "--tpu_name", "takes 3 steps"]:
        assert words in messages
    assert {"train.tf_record", "eval.tf_record"} < {p.name for p in (tmp_path / "out").iterdir()}
    refused = wordpiece("squad", *flags, "--max_seq_length=513", status=2)
    assert b"max_position_embeddings 512" in refused.stderr
