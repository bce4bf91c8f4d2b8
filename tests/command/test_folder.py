"""A folder holds one data set, and a run loses nothing in it that is the user's."""

import json

import pytest

QUESTION = {"id": "q", "question": "Where?", "context": "In Oslo."}
INPUTS = {
    "rows.csv": "text,label\n" + "warm bread,good\ncold tea,bad\n" * 4,
    "tags.txt": "Mara B-PER\nleft O\n\nOslo B-LOC\nwaits O\n",
    "qa.jsonl": json.dumps(QUESTION | {"answers": {"text": ["Oslo"], "answer_start": [3]}}),
    "corpus.txt": "One day.\nIt rained.\nWe left.\n\nTea is hot.\nBread is warm.\nWe ate.\n",
}
TRAIN = "classify --train_file=rows.csv"
EVAL = "classify --eval_file=rows.csv"
CONVERTERS = [
    TRAIN,
    "tag --train_file=tags.txt",
    "squad --train_file=qa.jsonl",
    "pretrain --input_file=corpus.txt",
]
MINE = '{"text": "my only copy", "label": 1}\n'


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def run(wordpiece, tmp_path, out):
    for name, text in INPUTS.items():
        (tmp_path / name).write_text(text)

    def run(line, status=0):
        result = wordpiece(*line.split(), "--output_dir=out", cwd=tmp_path, status=status)
        return result.stderr.decode()

    return run


@pytest.fixture
def refusal(run, out):
    """The message of a run that must change nothing."""

    def refusal(line):
        before = {path: path.read_bytes() for path in out.iterdir()}
        message = run(line, status=2)
        assert {path: path.read_bytes() for path in out.iterdir()} == before
        assert "--overwrite" in message
        return message

    return refusal


def records(out):
    return {path.name for path in out.iterdir()} - {"train.manifest.json", "train.report.jsonl"}


@pytest.mark.parametrize("line", CONVERTERS)
def test_the_users_own_train_jsonl_is_kept(run, refusal, out, line):
    (out / "train.jsonl").write_text(MINE)
    assert "out/train.jsonl would be lost" in refusal(f"{line} --format=jsonl")
    run(line)
    run(f"{line} --format=jsonl --num_shards=1")
    assert (out / "train.jsonl").read_text() == MINE
    run(f"{line} --format=jsonl --overwrite")
    assert records(out) == {"train.jsonl"} and "input_ids" in (out / "train.jsonl").read_text()


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("train.tf_record", ""),
        ("train.tf_record", "--num_shards=2"),
        ("train.tf_record-00000-of-00002", ""),
        ("train.input_ids.npy", "--format=npy"),
        ("train.manifest.json", ""),
        ("train.report.jsonl", ""),
    ],
)
def test_a_file_of_another_program_is_refused(refusal, out, name, flag):
    (out / name).write_text(MINE)
    assert f"out/{name} would be lost" in refusal(f"{TRAIN} {flag}")


def test_a_file_that_output_file_names_is_kept_unless_it_is_empty(wordpiece, run, out):
    line = ["pretrain", "--input_file=../corpus.txt", "--output_file=a,b"]
    (out / "b").write_text(MINE)
    assert b"b would be lost" in wordpiece(*line, cwd=out, status=2).stderr
    (out / "b").write_text("")
    wordpiece(*line, cwd=out)
    wordpiece(*line, "--seed=1", cwd=out)


@pytest.mark.parametrize("edit", [lambda text: text + MINE, lambda text: text.replace("1", "2")])
def test_an_edited_file_is_the_users(run, refusal, out, edit):
    run(f"{TRAIN} --format=jsonl")
    edited = edit((out / "train.jsonl").read_text())
    (out / "train.jsonl").write_text(edited)
    assert "has changed since" in refusal(f"{TRAIN} --format=jsonl")
    run(TRAIN)
    assert (out / "train.jsonl").read_text() == edited


def test_another_format_replaces_the_split(run, out):
    for flag in "--format=npy", "--format=jsonl", "--format=tfrecord":
        run(f"{TRAIN} {flag}")
    assert records(out) == {"train.tf_record"}


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
def test_what_an_interrupted_run_left_is_replaced(run, refusal, out, compression):
    line = f"{TRAIN} --format=jsonl --compression={compression}"
    run(line)
    (out / "train.manifest.json").unlink()
    run(line)
    (out / "train.manifest.json").unlink()
    (out / "train.jsonl").write_text(MINE)
    refusal(f"{TRAIN} --format=jsonl")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{EVAL} --model=bert-base-cased", "different vocabularies"),
        (f"{EVAL} --strip_accents=false", "eval has --strip_accents=false"),
        (f"{EVAL} --max_seq_length=16", "but train has --max_seq_length=128"),
        (f"{EVAL} --names=keras", "but train has --names=bert"),
        (f"{EVAL} --labels=good,bad", 'label 0 is "good" in eval, but "bad" in train'),
        (f"{EVAL} --labels=bad,good,odd", '"odd", which train lacks'),
        (f"{TRAIN} --eval_fraction=0.5 --nodo_train", "train may hold its examples"),
        ("squad --predict_file=qa.jsonl", "train is from `classify`"),
    ],
)
def test_splits_that_disagree_are_refused_and_reported(wordpiece, run, refusal, out, line, cause):
    run(TRAIN)
    run(EVAL)
    wordpiece("inspect", "--strict", out / "*.tf_record")
    assert cause in refusal(line)
    run(f"{line} --overwrite")
    assert cause in wordpiece("inspect", out / "eval.tf_record").stderr.decode()
    assert b"disagrees" in wordpiece("inspect", "--strict", out / "train.*", status=1).stderr


def test_questions_to_predict_take_the_length_of_the_training_split(run, out):
    run("squad --train_file=qa.jsonl --max_seq_length=512")
    run("squad --predict_file=qa.jsonl")
    assert json.loads((out / "eval.manifest.json").read_text())["settings"]["max_seq_length"] == 512


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("0 1", "eval has 3 classes"), ("0.5 2", "train has scores"), ("x y z", "eval's are numbers")],
)
def test_labels_that_are_numbers_must_agree_too(run, refusal, tmp_path, labels, cause):
    def write(labels):
        rows = "".join(f"warm bread,{label}\n" for label in labels.split())
        (tmp_path / "rows.csv").write_text(f"text,label\n{rows}")

    write("0 2")
    run(EVAL)
    write(labels)
    assert cause in refusal(TRAIN)
    write("0 3")
    run(TRAIN)


@pytest.mark.parametrize(
    ("command", "row", "header"),
    [("classify", "tea,{}\n", "text,label\n"), ("tag", "tea {}\n\n", "")],
)
def test_only_names_in_a_given_order_stand_for_integers(
    run, refusal, tmp_path, command, row, header
):
    (tmp_path / "names.txt").write_text(header + row.format("good") + row.format("bad"))
    (tmp_path / "numbers.txt").write_text(header + row.format(0) + row.format(1))
    run(f"{command} --eval_file=names.txt")
    assert "eval's are names" in refusal(f"{command} --train_file=numbers.txt")
    run(f"{command} --eval_file=names.txt --labels=good,bad")
    run(f"{command} --train_file=numbers.txt")


def test_answers_names_beams_order(run, refusal, tmp_path, out):
    run("squad --predict_file=qa.jsonl")
    manifest = out / "eval.manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"command": "beam squad"}))
    (tmp_path / "logits.jsonl").touch()
    line = "answers --predict_file=qa.jsonl --logits=logits.jsonl"
    assert "Beam wrote these records in no set order" in run(line, status=1)


def test_one_run_may_change_all_splits(run, refusal):
    run(f"{TRAIN} --eval_file=rows.csv")
    assert "eval.manifest.json" in refusal(f"{TRAIN} --model=bert-base-cased")
    run(f"{TRAIN} --eval_file=rows.csv --model=bert-base-cased")


@pytest.mark.parametrize("flags", ["", "--eval_fraction=0.5 --nodo_eval"])
def test_a_held_out_split_does_not_outlive_its_training_split(run, refusal, flags):
    run(f"{TRAIN} --eval_fraction=0.5")
    assert "eval was held out" in refusal(f"{TRAIN} {flags}")
    run(f"{TRAIN} --eval_fraction=0.25")


def test_both_sides_of_a_draw_may_be_written_apart(run):
    run(f"{TRAIN} --eval_fraction=0.5 --nodo_train")
    run(f"{TRAIN} --eval_fraction=0.5 --nodo_eval")


def test_answers_replaces_only_its_own_predictions(run, refusal, out):
    run("squad --predict_file=qa.jsonl --max_seq_length=16")

    def answers(place):
        logits = [9 * (at == place) for at in range(16)]
        row = {"unique_id": 1000000000, "start_logits": logits, "end_logits": logits}
        (out.parent / "logits.jsonl").write_text(json.dumps(row))
        return "answers --predict_file=qa.jsonl --logits=logits.jsonl"

    for place, text in (4, "In"), (5, "Oslo"):
        run(answers(place))
        assert json.loads((out / "predictions.json").read_text()) == {"q": text}
    (out / ".wordpiece-answers.json").unlink()
    assert "predictions.json would be lost" in refusal(answers(4))
    run(answers(5))  # The same bytes lose nothing.
    (out / "predictions.json").write_text(MINE)
    assert "has changed since" in refusal(answers(5))
    run(answers(5) + " --overwrite")
