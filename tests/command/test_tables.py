"""A table is read as it was meant, or the user hears of the cause and the flag that settles it."""

import bz2
import gzip
import io
import json
import lzma
import random
import subprocess
import tarfile
import zipfile

import pytest
from test_classify import CLEAN, CLS, SEP, A, B, C, Run, json_lines, table


@pytest.fixture
def run(wordpiece, tmp_path):
    runner = Run(wordpiece, tmp_path)
    return lambda *flags, **more: runner("--quiet", "--max_seq_length=12", *flags, **more)


def labelled(labels, **dialect):
    return table([("a", label) for label in labels], **dialect)


BY_NUMBER = ("--text=1", "--label=2")


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("a\t1\nb\t0\n", BY_NUMBER),
        ("It was fine,0\nb,0\n", (*BY_NUMBER, "--labels=0,1")),
        ("3.5,It was fine\n3.5,b\n", ("--text=2", "--label=1")),
    ],
)
def test_a_first_row_of_data_is_not_lost(run, content, flags):
    assert "--header=false" in run(*flags, train=content, status=1).messages
    assert len(run(*flags, "--header=false", train=content).records()) == 2


@pytest.mark.parametrize(
    ("split", "content"),
    [
        ("train", "What did it say?,spam\na,spam\n"),
        ("train", "What did you think?,2024\na,1\n"),
        ("train", "Lovely,rare\nIt was fine,pos\n"),
        ("train", "Lovely,review\nIt was fine,pos\n"),
        ("train", "Lovely,0,7\nIt was fine,1,8\n"),
        ("train", "body,mood\na,pos\n"),
        ("predict", "hello\nIt is here.\n"),
    ],
)
def test_a_first_row_that_may_be_data_is_refused(run, split, content):
    assert "--header=false" in run(*BY_NUMBER, **{split: content}, status=1).messages
    for header, count in (("true", 1), ("false", 2)):
        done = run(*BY_NUMBER, f"--header={header}", "--label_type=class", **{split: content})
        assert len(done.records(split)) == count


@pytest.mark.parametrize("header", ["body,stars", "What did you think?,How many stars?"])
def test_a_word_above_numbers_is_a_header(run, header):
    assert run(*BY_NUMBER, train=f"{header}\na b,1\nc,0\n").messages == ""


@pytest.mark.parametrize("header", ["Sentence,mood", "x,label"])
def test_a_usual_name_makes_a_header(run, header):
    assert run(*BY_NUMBER, train=f"{header}\na b,pos\nc,neg\n").messages == ""


@pytest.mark.parametrize("flag", ["--text_pair=more", "--keep=more"])
def test_a_column_given_by_name_settles_the_header(run, flag):
    done = run(*BY_NUMBER, flag, train="Say what you think,0,more\na,0,more\n")
    assert (len(done.records()), done.messages) == (1, "")


@pytest.mark.parametrize("command", [["encode"], ["chunk", "--max_tokens=9"]])
def test_other_commands_doubt_a_first_row_too(wordpiece, command):
    def messages(content, *flags, status=0):
        flags = (*command, "--quiet", "--text=1", *flags)
        return wordpiece(*flags, stdin=content, status=status).stderr

    assert b"--header=false" in messages(b"It was fine,0\nb,0\n", status=1)
    assert messages(b"It was fine,0\nb,0\n", "--header") == b""
    assert messages(b"body,n\nb,0\n") == b""
    assert messages(b"Text\nb\n") == b""


def test_the_text_is_never_the_label(run):
    assert "both a text and the label" in run("--text=label", train=CLEAN, status=1).messages


def test_a_value_is_not_taken_for_the_header(run):
    content = "body\na\nreview\nb\n"
    assert "--text" in run(predict=content, status=1).messages
    assert len(run("--text=review", predict=content).records("predict")) == 1


@pytest.mark.parametrize("content", ["text\na\n", '"text","id"\n"a","1"\n'])
def test_a_header_after_a_bom_is_a_header(run, content):
    done = run(predict=f"\ufeff{content}" * 2)
    assert (len(done.records("predict")), done.messages) == (2, "")


def test_files_with_other_columns_are_refused(run):
    train = "text,label\na,1\n"
    assert "--label" in run(train=train, eval="text,score\na,1\n", status=1).messages
    assert run(train=train, eval="Label,TEXT\n1,a\n").messages == ""
    assert run(*BY_NUMBER, train=train, eval="text,score\na,1\n").messages == ""
    assert "--text" in run(*BY_NUMBER, train=train, eval="label,text\n1,2\n", status=1).messages


def test_no_column_stands_in_for_the_label_of_rows_to_predict(run):
    done = run(train="text,category,target\na,1,1\n", status=1)
    assert '"target" or "category" may be the label, so give --label' in done.messages
    done = run(train="text,category,label\na,1,1\n", predict="text,category\na,1\n")
    assert (done.feature("label_ids", "predict"), done.messages) == ([-1], "")


@pytest.mark.parametrize("header", ["text,target,sentiment", "text,label,gold_label"])
def test_two_likely_labels_are_refused(run, header):
    content = f"{header}\na,0,1\n"
    assert "--label" in run(train=content, status=1).messages
    assert run("--label=3", train=content).feature("label_ids") == [1]


@pytest.mark.parametrize("names", ["text,text_b", "text,question", "text,context", "review,tweet"])
def test_an_unused_second_text_is_refused(run, names):
    first, second = names.split(",")
    content = f"{names},label\na,b,1\n"
    assert f"--text_pair='{second}'" in run(train=content, status=1).messages
    assert run(f"--text={first}", train=content).ids() == [[CLS, A, SEP]]
    assert run(f"--text_pair={second}", train=content).ids() == [[CLS, A, SEP, B, SEP]]


@pytest.mark.parametrize(
    ("header", "text", "label"),
    [
        ("index,genre,filename,year,old_index,source1,source2,sentence1,sentence2,score", 7, 9),
        ("index,promptID,genre,sentence1_parse,sentence1,sentence2,label1,gold_label", 4, 7),
        ("id,qid1,qid2,question1,question2,is_duplicate", 3, 5),
        ("index,question,sentence,label", 1, 3),
        ("PhraseId,SentenceId,Phrase,Sentiment", 2, 3),
        ("id,keyword,location,text,target", 3, 4),
        ("textID,text,selected_text,sentiment", 1, 3),
        ("Id,ProductId,UserId,Score,Time,Summary,Text", 6, 3),
        (",text,label,label_text,category,score", 1, 2),
    ],
)
def test_common_layouts_need_no_flag(run, header, text, label):
    row = [{text: "a", label: "1"}.get(i, "") for i in range(header.count(",") + 1)]
    done = run(train=table([row], header.split(",")))
    assert (done.ids(), done.feature("label_ids")) == ([[CLS, A, SEP]], [1])


@pytest.mark.parametrize("colon", [":", " : "])
def test_a_late_key_counts(run, colon):
    content = '{"text": "a", "label": 1}\n' * 6000 + f'{{"text_pair"{colon}"b", "label": 0}}'
    assert run(train=content).ids()[-2:] == [[CLS, A, SEP], [CLS, SEP, B, SEP]]


def test_nested_keys(run):
    rows = [{"x": {"y": {"t": "a"}, "n": 1}}, {"x": None}, {"x.y.t": "b", "x": {"n": 0}}]
    done = run("--text=x.y.t", "--label=x.n", train=json_lines(rows))
    assert (done.ids(), done.feature("label_ids")) == ([[CLS, A, SEP], [CLS, B, SEP]], [1, 0])
    assert '"x.m"' in run("--text=x.m", "--label=x.n", train=json_lines(rows), status=1).messages


def test_empty_parts_are_passed_over(run, tmp_path):
    for number, content in enumerate(["", CLEAN, "\n", "[]"]):
        (tmp_path / f"part-{number}").write_text(content)
    done = run(f"--train_file={tmp_path}/part-*")
    assert (len(done.records()), done.messages) == (4, "")


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\na\n""\n" "\nb\n""\n\n', ["a", "", " ", "b", ""]),
        ("text\r\n\r\na\r\n\r\nb\r\n\r\n", ["", "a", "", "b"]),
        ("id,text\n1,a\n\n,\n2,b\n,\n", ["a", "", "b"]),
    ],
)
def test_a_blank_row_keeps_its_place(wordpiece, run, content, texts):
    assert run("--keep=text", predict=content).feature("text", "predict") == texts
    lines = "".join(f"{text}\n" for text in texts).encode()
    encoded = wordpiece("encode", "--text=text", stdin=content.encode()).stdout
    assert encoded == wordpiece("encode", stdin=lines).stdout


def test_blank_rows_keep_their_place_across_batches(wordpiece):
    lines = (b"a" + b"\n" * 999) * 1500 + b"b\n"
    encoded = wordpiece("encode", "--text=text", stdin=b"text\n" + lines + b"\n" * 600_000).stdout
    assert encoded == wordpiece("encode", stdin=lines).stdout


@pytest.mark.parametrize("separator", ",;|")
def test_a_quote_encloses_only_a_field_that_it_starts(run, separator):
    cells = {
        '5" disk': '5" disk',
        'say "a" b': 'say "a" b',
        '"a,;|\n""b"""': 'a,;|\n"b"',
        '  "a,;|\nb" ': "a,;|\nb",
        '"a \\""b\\"" c\\"': 'a \\"b\\" c\\',
    }
    drawn = random.Random(1).choices(list(cells), k=30000)
    content = f"label{separator}text\n" + "".join(f"1{separator}{cell}\n" for cell in drawn)
    done = run("--keep=text", "--labels=0,1", train=content)
    assert done.feature("text") == [cells[cell] for cell in drawn]
    assert done.messages == ""


@pytest.mark.parametrize(
    "content",
    [
        labelled(["é,b", "b, b", "[]"]),
        labelled(["['é', \"b\"]", "('b',)", "[]"]),
        labelled(["['é' 'b']", "{'b'}", "()"]),
        labelled(['["\\u00e9", "b"]', "[b]", "[ ]"]),
        json_lines({"text": "a", "label": label} for label in (["é", "b"], "b", [])),
    ],
)
def test_sets_of_labels(run, content):
    done = run("--multi_label", train=content)
    assert done.feature("label_ids") == [[1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]
    assert (done.manifest()["labels"], done.messages) == (["b", "é"], "")


def test_sets_are_numbered_as_single_labels(run):
    done = run("--multi_label", train=labelled(["3,0"]), eval=labelled(["2"]), predict="text\na\n")
    found = [done.feature("label_ids", split) for split in ("train", "eval", "predict")]
    assert found == [[[1, 0, 0, 1]], [[0, 0, 1, 0]], [[-1] * 4]]
    named = run("--multi_label", "--labels=x", "--overwrite", train=labelled("x"))
    assert named.feature("label_ids") == [[1]]
    assert "--labels" in run("--multi_label", train=labelled(["-1,2"]), status=1).messages
    assert "vectors" in run("--multi_label", train=labelled(["[0, 1, 0]"]), status=1).messages
    assert "line 2" in run("--multi_label", train=labelled(["['a]"]), status=1).messages


def test_an_array_of_one_is_that_label(run):
    rows = [{"text": "a", "label": label} for label in (["y"], [], ["x"])]
    assert run(train=json_lines(rows)).feature("label_ids") == [1, 0]


@pytest.mark.parametrize(
    ("labels", "cause", "settled_by"),
    [
        (["8,20", "3"], "--multi_label", "--label_type=float"),
        (["['a', 'b']", "[]"], "--multi_label", "--multi_label"),
        (["a", "a,b"], "--multi_label", "--label_type=class"),
        (["1.1", "1.10"], "--label_type=class", "--label_type=class"),
        *[(["x", mark], f'"{mark}"', f"--labels=x,{mark}") for mark in ("-", "NA", "#N/A", "nan")],
    ],
)
def test_doubtful_labels_are_refused(run, labels, cause, settled_by):
    assert cause in run(train=labelled(labels), status=1).messages
    assert run(settled_by, train=labelled(labels)).messages == ""


def test_a_comma_between_semicolons_is_a_decimal_point(run):
    done = run(train=labelled(["8,25"], delimiter=";"))
    assert (done.feature("label_ids"), done.messages) == ([8.25], "")


def test_label_type(run):
    assert run("--label_type=class", train=labelled(["1.10", "1.1"])).feature("label_ids") == [1, 0]
    done = run("--label_type=float", "--label=x,y", train="text,x,y\na,1,0\n")
    assert json.dumps(done.feature("label_ids")) == "[[1.0, 0.0]]"


def test_bad_rows_are_skipped_and_reported(run):
    done = run("--bad_rows=skip", "--labels=x", train="text,label\na,b,x\nc,x\nb,-\nb\n")
    assert done.ids() == [[CLS, C, SEP]]
    assert [(line["id"], line["reason"]) for line in done.lines("train.report.jsonl")] == [
        ("line 2", "ragged_row"),
        ("line 4", "unlisted_label"),
        ("line 5", "ragged_row"),
    ]


@pytest.mark.parametrize(
    ("dialect", "flags"),
    [
        ({"quotechar": "'"}, ["--quote_char='"]),
        ({"escapechar": "\\", "doublequote": False}, ["--escape_char=\\"]),
        ({"escapechar": "\\", "quoting": 3}, ["--escape_char=\\", "--quoting=none"]),
    ],
)
def test_other_quotes_and_escapes(run, dialect, flags):
    draw = random.Random(1)
    rows = [("a" + "".join(draw.choices("b ,'\"\\\n", k=20)), i % 2) for i in range(5000)]
    content = table(rows, **dialect)
    assert run(*flags, "--keep=text", train=content).feature("text") == [row[0] for row in rows]


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        ("text,label\n'a, b',1\n", "--quote_char"),
        ("'text','label'\n'a',1\n", "--quote_char"),
        ('text,label\n"a" b,1\n', "--quoting=none"),
        ('text,label\n"a \\"b\\", c",1\n', "--escape_char"),
        ('text,label\n"5\\"",1\n"b",0\n', "--escape_char"),
        ('text\tlabel\n"a \\"b\\" c"\t1\n', "--escape_char"),
        ('text\tlabel\n"5\\""\t1\n', "--escape_char"),
    ],
)
def test_messages_name_the_quote_and_the_escape(run, content, flag):
    assert flag in run(train=content, status=1).messages


def test_thousands_of_label_columns(run):
    row = {f"class {i}": i % 2 for i in range(3000)}
    for content in (
        table([("a", *row.values())], ("text", *row)),
        json_lines([{"text": "a", **row}]),
    ):
        done = run("--label=" + ",".join(reversed(row)), train=content)
        assert done.feature("label_ids") == [[1, 0] * 1500]


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("t.csv", content)
    return packed.getvalue()


def tarred(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("t.csv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("pack", "pipe"),
    [
        (lzma.compress, "xz -dc"),
        (bz2.compress, "bzip2 -dc"),
        (lambda content: b"\x28\xb5\x2f\xfd" + content, "zstd -dc"),
        (zipped, "unzip -p"),
        (tarred, "tar -xOf"),
        (lambda content: gzip.compress(tarred(content)), "tar -xOf"),
    ],
)
def test_binary_files_are_refused_by_name(wordpiece, run, pack, pipe):
    packed = pack(CLEAN.encode())
    assert pipe in run(train=packed, status=1).messages
    assert pipe in wordpiece("encode", stdin=packed, status=1).stderr.decode()


def test_json_in_shift_jis_needs_cp932(run, wordpiece_path):
    probe = [wordpiece_path, "encode", "--encoding=CP932"]
    if b"no encoding named" in subprocess.run(probe, input=b"a", capture_output=True).stderr:
        pytest.skip("this system's iconv lacks CP932, as older releases of musl do")
    row = json.dumps({"text": '表"a"\n~', "label": 1}, ensure_ascii=False).encode("shift_jis")
    assert "CP932" in run("--encoding=SHIFT_JIS", train=row, status=2).messages
    assert run("--encoding=CP932", "--keep=text", train=row).feature("text") == ['表"a"\n~']


def test_kept_columns_stay_text(run):
    content = "id,text,label,n\n007,a,1,x\n8,a,,y\n=1+1,b,0,\n"
    done = run("--keep=id,n", "--shuffle", train=content)
    assert sorted((r["id"], r["n"]) for r in done.records()) == [("007", "x"), ("=1+1", "")]
    assert 'no column "key"' in run("--keep=key", train=content, status=1).messages


def test_eval_fraction_is_a_seeded_partition(run):
    content = labelled(range(20000))

    def split(*flags):
        done = run("--eval_fraction=0.15", "--train_file=-", *flags, stdin=content)
        return done.feature("label_ids"), done.feature("label_ids", "eval")

    train, held = split("--threads=1")
    assert len(held) == 3000
    assert sorted(train + held) == list(range(20000))
    assert split("--threads=5") == (train, held)
    assert split("--seed=1")[1] != held


def test_eval_fraction_needs_a_share_and_no_eval_file(run):
    assert "--eval_fraction" in run("--eval_fraction=1", train=CLEAN, status=2).messages
    assert "--eval_file" in run("--eval_fraction=.5", train=CLEAN, eval=CLEAN, status=2).messages


def test_the_row_names_of_r_are_named_as_the_cause(run):
    content = '"text"\t"label"\n"1"\t"a"\t"x"\n'
    assert "row.names=FALSE" in run(train=content, status=1).messages


@pytest.mark.parametrize(
    "content",
    [
        'id,text\r\r\n1,a\r\r\n2,"b,c"\r\r\n',
        '"id"\t"text"\r\r\n"1"\t"a"\r\r\n"2"\t"b,c"\r\r\n',
        'id,text\n1,a\nID,Text\n2,"b,c"\n',
        'Text,\n,\nid,text\n1,a\n2,"b,c"\n',
        'text,\na,1\n"b,c",2\n',
        '"i\r\nd",text\r\n1,a\r\n2,"b,c"\r\n',
    ],
)
def test_line_ends_and_headers_stay_out_of_the_texts(wordpiece, content):
    ids = wordpiece("encode", "--text=text", stdin=content).stdout
    assert ids == wordpiece("encode", stdin="a\nb,c\n").stdout


@pytest.mark.parametrize("content", ["text,id\ra,1\rb,2\n", 'text,id\r"a\nb",1\r'])
def test_rows_that_end_in_cr_are_not_taken_for_names(wordpiece, content):
    assert b"ends in CR" in wordpiece("encode", "--text=text", stdin=content, status=1).stderr
