"""Labels and tags as people type them get the right numbers, or an error that names the cause."""

import json

import pytest
from test_classify import Run, table

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b"]


@pytest.fixture
def run(wordpiece, tmp_path):
    return Run(wordpiece, tmp_path)


@pytest.fixture
def model(tmp_path):
    def save(*names):
        folder = tmp_path / "model"
        folder.mkdir()
        (folder / "vocab.txt").write_text("\n".join(WORDS) + "\n")
        config = {"model_type": "bert", "id2label": dict(enumerate(names))}
        (folder / "config.json").write_text(json.dumps(config))
        return f"--model={folder}"

    return save


def rows(labels, **dialect):
    """A table with a row for each of the labels, which spaces separate. _ is an empty cell."""
    return table([("a", label.strip("_")) for label in labels.split()], **dialect)


@pytest.mark.parametrize(
    ("labels", "flags", "values", "names"),
    [
        ("5 1 5", [], [5, 1, 5], None),
        ("1.0 _ 0.0 2. +1 １ 1,0", [], [1, 0, 2, 1, 1, 1], None),
        ("10 9 n/a NaN", [], [10, 9], None),
        (f"{2**40} 0", [], [2**40, 0], None),
        ("1 2.5 3,25 - 1,500", [], [1.0, 2.5, 3.25, 1.5], None),
        ("-1 1", ["--label_type=float"], [-1.0, 1.0], None),
        ("-1 1.0 NA 0", ["--labels=1, 0,-1"], [2, 0, 1], ["1", "0", "-1"]),
        ("1.1 1.10 NA", ["--label_type=class"], [0, 1], ["1.1", "1.10"]),
        ("EU NA 3", ["--label_type=class"], [1, 2, 0], ["3", "EU", "NA"]),
        ("Pos neg pos pos. NEG", [], [0, 1, 0, 0, 1], ["Pos", "neg"]),
        ("Pos neg pos pos NEG", [], [1, 0, 1, 1, 0], ["neg", "pos"]),
        ("caf\xe9 cafe\u0301 ｘ x x 好。 好", [], [0, 0, 1, 1, 1, 2, 2], ["caf\xe9", "x", "好。"]),
        ("a A B.", ["--labels=a,A,b"], [0, 1, 2], ["a", "A", "b"]),
        ("x x", ["--labels=w,x"], [1, 1], ["w", "x"]),
    ],
)
def test_labels_are_numbered(run, labels, flags, values, names):
    run("--quiet", *flags, train=rows(labels, delimiter=";"))
    assert repr(run.feature("label_ids")) == repr(values)
    assert run.manifest()["labels"] == names


@pytest.mark.parametrize(
    ("labels", "cause", "flag"),
    [
        ("x y - x", 'line 4: the label "-" may mark a missing one', "--labels"),
        ("1 0 yes", 'line 4: the label "yes" is not a number', "--label_type=class"),
        ("0.5 high 1.5", 'line 3: the label "high" is not a number', "--label_type=float"),
        ("yes no 1", 'line 4: the label "1" is a number among names', "--labels"),
        ("0 1 -1", 'line 4: the label "-1" is negative', "--labels"),
        ("900 1,500 2,000", 'line 3: the label "1,500" may be thousands', "--multi_label"),
        ("3 8,20", 'line 3: the label "8,20" may be a decimal or a list', "--multi_label"),
        ("1.1 1.2 1.10", 'line 4: the label "1.10" is the same float', "--label_type=class"),
        ("x x,y", 'line 3: the label "x,y" looks like a list', "--multi_label"),
        ("x X x.", 'all the training labels are "x"', "--labels"),
        ("1 1.0", 'all the training labels are "1"', "--labels"),
    ],
)
def test_labels_with_two_readings_are_refused(run, labels, cause, flag):
    run(train=rows(labels), status=1)
    assert cause in run.messages and flag in run.messages


@pytest.mark.parametrize("spellings", [("so so", "so  so"), ("don't", "don’t"), ("iyi", "İyi")])
def test_what_keyboards_differ_in_makes_no_class(run, spellings):
    run(train=table([("a", label) for label in (*spellings, "z")]))
    assert run.feature("label_ids") == [0, 0, 1]


def test_floats_settle_a_comma_unless_it_may_mark_thousands(run):
    assert run("--label_type=float", train=rows("1,500 0,25")).feature("label_ids") == [1.5, 0.25]
    assert "thousands" in run("--label_type=float", train=rows("1,500 2.5"), status=1).messages


@pytest.mark.parametrize("threads", [1, 5])
def test_the_first_word_among_numbers_is_named_on_any_threads(run, threads):
    numbers = "a,1\na,0\n" * 20000
    run(f"--threads={threads}", train=f"text,label\n{numbers}b,x\n{numbers}c,y\n", status=1)
    assert 'line 40002: the label "x" is not a number' in run.messages


@pytest.mark.parametrize("label", ["0", "3", "-1"])
def test_an_evaluation_class_beyond_the_training_range_is_refused(run, label):
    run(train=rows("1 2"), eval=rows(f"1 {label}"), status=1)
    assert f'eval.txt, line 3: the label "{label}" is unknown' in run.messages


@pytest.mark.parametrize(
    ("labels", "last", "kept"),
    [
        ("1 0 1", "Total,2", []),
        ("1 0 0", "TOTAL:,1", []),
        ("0.25 0.5", ",0.75", []),
        ("1 0 " * 20000, "Yhteensä,20000", []),
        ("1 0 1", "total,1", [1]),
        ("1 2", "b,3", [3]),
    ],
    ids=range(6),
)
def test_a_total_is_no_data(run, labels, last, kept):
    content = rows(labels) + last + "\n\n"
    run("--max_seq_length=3", train=content, eval=content)
    expected = [float(label) for label in labels.split()] + kept
    assert run.feature("label_ids") == run.feature("label_ids", "eval") == expected
    assert run.manifest()["reasons"].get("total_row", 0) == 1 - len(kept)
    assert run.manifest()["meta_data"].get("num_labels", 0) <= 4


def test_a_total_that_is_no_sum_is_refused(run):
    assert "line 5: the last row" in run(train=rows("1 0 1") + "Total,3\n", status=1).messages


@pytest.mark.parametrize(("names", "ignored"), [("bert", -1), ("huggingface", -100)])
@pytest.mark.parametrize("known", ["x y", "0 1"])
def test_a_row_to_predict_gets_no_class_that_it_lacks(run, names, ignored, known):
    run(f"--names={names}", train=rows(known), predict=rows(f"_ ? -1 7 {known}"))
    found = run.feature("label_ids" if names == "bert" else "labels", "predict")
    assert found == [ignored] * 4 + [0, 1]


def test_hidden_labels_are_no_class_without_training_either(run):
    assert run(predict=rows("-1 ? -1")).feature("label_ids", "predict") == [-1] * 3


# ---- The model's numbers


@pytest.mark.parametrize("split", ["train", "eval", "predict"])
@pytest.mark.parametrize(
    ("names", "labels", "values"),
    [
        (["POS", "None", "NEG"], "neg pos None", [2, 0, 1]),
        (["1", "0", "-1"], "-1 1", [2, 0]),
        (["good", "bad"], "1 0", [1, 0]),
    ],
)
def test_labels_take_the_numbers_of_the_model(run, model, split, names, labels, values):
    assert run(model(*names), **{split: rows(labels)}).feature("label_ids", split) == values


@pytest.mark.parametrize("names", [["LABEL_0", "LABEL_1"], ["y", "z"], ["x", "y", "y"]])
def test_only_training_numbers_labels_that_the_model_lacks(run, model, names):
    flag = model(*names)
    assert "--labels" in run(flag, eval=rows("x y"), status=1).messages
    assert run(flag, train=rows("x y"), eval=rows("y")).feature("label_ids", "eval") == [1]
    assert run(flag, eval=rows("y y")).feature("label_ids", "eval") == [1, 1]


@pytest.mark.parametrize(("config", "status"), [({}, 1), ({"num_labels": 3}, 0)])
def test_a_head_without_id2label_has_no_names(run, model, tmp_path, config, status):
    flag = model()
    head = {"model_type": "bert", "architectures": ["BertForSequenceClassification"]}
    (tmp_path / "model/config.json").write_text(json.dumps(head | config))
    assert "--labels" in run(flag, eval=rows("x y"), status=1).messages
    run(flag, eval=rows("0 2"), status=status)


def test_an_integer_beyond_the_model_is_refused(run, model):
    assert '"2" is unknown' in run(model("x", "y"), eval=rows("1 2"), status=1).messages


def test_a_model_of_one_output_gets_scores(run, model):
    assert (
        repr(run(model("LABEL_0"), eval=rows("-1 4")).feature("label_ids", "eval")) == "[-1.0, 4.0]"
    )


@pytest.mark.parametrize(
    ("flags", "values"), [([], "[0.0, 1.0]"), (["--label_type=class"], "[0, 1]")]
)
def test_a_model_of_one_output_trains_on_scores(run, model, flags, values):
    run(model("LABEL_0"), *flags, train=rows("0 1"), eval=rows("0 1"))
    assert repr(run.feature("label_ids")) == repr(run.feature("label_ids", "eval")) == values


def test_a_lone_label_of_a_bare_encoder_is_no_output(run, model, tmp_path):
    flag = model("LABEL_0")
    config = tmp_path / "model/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"architectures": ["BertModel"]}))
    assert repr(run(flag, train=rows("0 1")).feature("label_ids")) == "[0, 1]"


def test_listed_labels_overrule_the_model(run, model):
    done = run(model("y", "x"), "--labels=x,y", eval=rows("x y"))
    assert done.feature("label_ids", "eval") == [0, 1]


# ---- The numbers of an earlier training run


@pytest.mark.parametrize(
    ("flags", "trained", "later", "values"),
    [
        ([], "z y x", "Z y", [2, 1]),
        (["--labels=5,3"], "3 5", "3", [1]),
        ([], "0 4", "1 2", [1, 2]),
        ([], "0.5 2", "1 2", [1.0, 2.0]),
        (["--multi_label"], "0,2 1", "1", [[0.0, 1.0, 0.0]]),
    ],
)
def test_a_later_run_takes_the_labels_and_length_of_training(run, flags, trained, later, values):
    run("--max_seq_length=9", *flags, train=rows(trained))
    run(eval=rows(later), predict=rows(later))
    for split in ("eval", "predict"):
        assert repr(run.feature("label_ids", split)) == repr(values)
        assert run.manifest(split)["settings"]["max_seq_length"] == 9
        assert run.manifest(split)["labels"] == run.manifest()["labels"]


@pytest.mark.parametrize(("trained", "later"), [("x y", "z"), ("0 1", "2"), ("0 1", "0.5")])
def test_a_later_run_adds_no_class(run, trained, later):
    run(train=rows(trained))
    assert f'"{later}" is unknown' in run(eval=rows(later), status=1).messages


# ---- Tags


@pytest.fixture
def tag(wordpiece, tmp_path):
    def convert(split, tags, *flags, status=0):
        """The names and the numbers of one sentence's tags, or the error."""
        done = wordpiece(
            *("tag", f"--{split}_file=-", "--format=jsonl", "--names=huggingface", *flags),
            *("--recipe=run_ner", "--input_format=json", f"--output_dir={tmp_path}/out"),
            stdin=json.dumps({"tokens": ["a"] * len(tags.split()), "tags": tags.split()}),
            status=status,
        )
        if status != 0:
            return done.stderr.decode()
        record = json.loads((tmp_path / f"out/{split}.jsonl").read_text())
        manifest = json.loads((tmp_path / f"out/{split}.manifest.json").read_text())
        return manifest["labels"], record["labels"][1 : 1 + len(tags.split())]

    return convert


def test_tags_are_numbered_as_labels_are(tag):
    assert tag("train", "b-loc o B-LOC O B-LOC O") == (["B-LOC", "O"], [0, 1] * 3)
    assert tag("train", "NN . : -") == (["-", ".", ":", "NN"], [3, 1, 2, 0])
    assert tag("train", "0 -100 2.0") == (None, [0, -100, 2])
    assert '"0" is a number among names' in tag("train", "B-LOC O 0", status=1)
    assert '"-" may mark a missing one' in tag("train", "B-LOC O -", status=1)


def test_tags_take_the_numbers_of_the_model(tag, model):
    flag = model("O", "B-PER", "B-LOC")
    assert tag("eval", "B-LOC O", flag) == (["O", "B-PER", "B-LOC"], [2, 0])
    refusal = tag("eval", "B-ORG O", flag, status=1)
    assert 'the model has no tag "B-ORG"' in refusal and "--predict_file" in refusal


def test_a_later_run_takes_the_tags_and_length_of_training(tag, tmp_path):
    names, _ = tag("train", "B-LOC B-PER O", "--max_seq_length=9")
    assert tag("eval", "O B-PER") == (names, [2, 1])
    assert len(json.loads((tmp_path / "out/eval.jsonl").read_text())["labels"]) == 9
