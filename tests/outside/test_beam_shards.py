"""What wordpiece.beam leaves in its output folder. These also run on the oldest Beam allowed."""

import json
import re
import shlex
import subprocess
import sys
import zlib
from pathlib import Path

import apache_beam as beam
import pytest
import wordpiece as package
from apache_beam.io.filesystem import BeamIOError
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from wordpiece.beam import TextsToExamples, WriteRecords, _sink
from wordpiece.beam.__main__ import main

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples/squad-sample.json"
RUNNER = "--runner=FnApiRunner"  # DirectRunner would try to download another runner.


@pytest.fixture
def run_main(monkeypatch, capsys, tmp_path):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["beam", *arguments, RUNNER])
        main()
        return capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def write_texts(folder, texts, **options):
    with beam.Pipeline(FnApiRunner(), PipelineOptions([])) as pipeline:
        convert = TextsToExamples()
        write = WriteRecords(folder / "train.tf_record", made_by=convert, **options)
        _ = pipeline | beam.Create(texts) | convert | write


def verified_records(wordpiece, folder):
    shards = sorted(Path(folder).glob("*.tf_record*[0-9]"))
    return json.loads(wordpiece("inspect", "--strict", "--json", *shards).stdout)["records"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def assert_manifests_agree(ours, commands):
    ours, commands = (json.loads(Path(path).read_text()) for path in (ours, commands))
    for key in ours.keys() - {"command", "settings", "files"}:
        assert ours[key] == commands[key], key
    assert {"records", "vocabulary", "features"} <= ours.keys()
    assert commands["settings"].keys() <= ours["settings"].keys()
    for key in ours["settings"].keys() - {"num_shards", "shuffle", "vocab_file"}:
        assert ours["settings"][key] == commands["settings"][key], key


def test_the_manuals_command(wordpiece, tmp_path):
    manual = (ROOT / "docs/beam.md").read_text().replace("\\\n", "")
    arguments = shlex.split(re.search(r"^python (-m wordpiece\.beam .*)", manual, re.MULTILINE)[1])
    (tmp_path / "train-v2.0.json").write_bytes(SAMPLE.read_bytes())
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr.decode()
    counters = json.loads(done.stdout.splitlines()[-1])
    assert verified_records(wordpiece, tmp_path / "out") == counters["records"] > 0
    flags = [f"--train_file={SAMPLE}", f"--output_dir={tmp_path}"]
    wordpiece("squad", *flags)
    assert_manifests_agree(tmp_path / "out/train.manifest.json", tmp_path / "train.manifest.json")


def test_the_tokenizers_flags_are_the_commands(wordpiece, run_main, caplog):
    Path("t.csv").write_text("The [SEP] Café,yes\nTea,no\n")
    flags = ["--vocab_file=bert-base-cased", "--do_lower_case", "--dialect=huggingface"]
    flags += ["--header=False", "--text=1", "--label=2", "--labels=no,yes", "--names=keras"]
    wordpiece("classify", "--train_file=t.csv", "--output_dir=command", *flags)
    run_main("rows", "--input=t.csv", "--output=train.tf_record", *flags)
    assert "lower" in caplog.text
    ours = Path("train.tf_record-00000-of-00001")
    assert ours.read_bytes() == Path("command/train.tf_record").read_bytes()
    assert_manifests_agree("train.manifest.json", "command/train.manifest.json")
    shown = wordpiece("inspect", "--strict", "--show=1", ours)
    assert b"the [SEP] cafe" in shown.stdout and b"vocabulary is not" not in shown.stderr


def test_answers_refuses_records_in_beams_order(wordpiece, run_main):
    run_main("squad", f"--input={SAMPLE}", "--output=eval.tf_record", "--is_training=false")
    flags = [f"--predict_file={SAMPLE}", "--manifest=eval.manifest.json", "--output_dir=out"]
    Path("logits.jsonl").touch()
    refusal = wordpiece("answers", *flags, "--logits=logits.jsonl", status=1).stderr
    assert b"Beam wrote these records in no set order" in refusal


@pytest.mark.parametrize(("compression", "window"), [("gzip", 31), ("zlib", 15)])
def test_a_compressed_shard_is_one_stream(wordpiece, tmp_path, compression, window):
    texts = [f"text {number}" for number in range(6000)]  # Several pieces.
    write_texts(tmp_path / "plain", texts)
    write_texts(tmp_path / "small", texts, compression=compression)
    plain, small = (
        tmp_path / name / "train.tf_record-00000-of-00001" for name in ("plain", "small")
    )
    stream = zlib.decompressobj(window)
    inflated = stream.decompress(small.read_bytes())
    assert stream.eof and not stream.unused_data
    assert len(inflated) == plain.stat().st_size > 2 * _sink._PIECE_BYTES
    assert verified_records(wordpiece, tmp_path / "small") == len(texts)

    write_texts(tmp_path / "empty", ["a"], compression=compression, num_shards=2)
    assert verified_records(wordpiece, tmp_path / "empty") == 1


def test_a_run_replaces_all_earlier_shards_and_nothing_else(wordpiece, tmp_path, monkeypatch):
    folder = Path()
    monkeypatch.chdir(tmp_path)
    write_texts(folder, ["a"] * 100, num_shards=3)
    others = ["eval.tf_record-00000-of-00003", "train.tf_record.bak"]
    for name in [*others, "train.tf_record"]:
        (folder / name).touch()
    write_texts(folder, ["a"])
    shard = "train.tf_record-00000-of-00001"
    assert {path.name for path in folder.iterdir()} == {*others, shard, "train.manifest.json"}
    before = contents(folder)
    write_texts(folder, ["b"])
    assert len(contents(folder)[shard]) == len(before[shard]) and contents(folder) != before
    Path(others[0]).unlink()
    assert verified_records(wordpiece, folder) == 1


@pytest.mark.parametrize("shards", [1, 2])
def test_a_failed_run_leaves_the_earlier_records(tmp_path, monkeypatch, shards):
    def refuse(sources, targets, rename=FileSystems.rename):
        if "shard" in Path(sources[0]).name:
            raise BeamIOError("no renaming")
        rename(sources, targets)

    write_texts(tmp_path, ["a"])
    before = contents(tmp_path)
    with pytest.raises(Exception, match="not UTF-8"):
        write_texts(tmp_path, [b"b", b"\xff"], num_shards=shards)
    assert contents(tmp_path) == before

    monkeypatch.setattr(FileSystems, "rename", refuse)
    with pytest.raises(Exception, match=r"may now mix .* are in .*beam-temp.*no renaming"):
        write_texts(tmp_path, ["b"], num_shards=shards)
    del before["train.manifest.json"]
    left = contents(tmp_path)
    assert left.pop(".wordpiece-train-tf_record.json") and left == before
    monkeypatch.undo()
    write_texts(tmp_path, ["b"], num_shards=shards)


def test_the_last_step_may_be_repeated(wordpiece, tmp_path, monkeypatch):
    finish = _sink.Sink.finish

    def twice(sink, shards, manifests):
        finish(sink, shards, manifests)
        return finish(sink, shards[::-1], manifests)

    monkeypatch.setattr(_sink.Sink, "finish", twice)
    write_texts(tmp_path, ["a"] * 100, num_shards=3)
    assert verified_records(wordpiece, tmp_path) == 100


def publish(prefix, count):
    """Takes the sink through a runner's steps, and so is quicker than a pipeline."""
    sink = WriteRecords(prefix)._sink
    writers = [sink.open_writer() for _ in range(count)]
    for writer in writers:
        writer.write((1, b"new"))
    sink.finish([writer.close() for writer in writers], [])


@pytest.mark.parametrize("name", ["a*", "a?", "a[", "a[b]"])
def test_a_prefix_is_never_a_glob(tmp_path, name):
    folder = tmp_path / name
    others = [each / "ab-00000-of-00002" for each in (folder, tmp_path / "ab")]
    for path in others:
        path.parent.mkdir()
        path.write_bytes(b"other")
    publish(folder / name, 2)
    publish(folder / name, 1)
    new = {folder / f"{name}-00000-of-00001", folder / f".wordpiece-{name.replace('.', '-')}.json"}
    assert set(folder.iterdir()) == {others[0], *new}
    assert [path.read_bytes() for path in others] == [b"other", b"other"]


@pytest.mark.parametrize(("listed", "stays"), [("train.tf_record", False), ("train.jsonl", True)])
def test_no_manifest_outlasts_its_shards(tmp_path, listed, stays):
    (tmp_path / "train.tf_record").touch()
    manifest = tmp_path / "train.manifest.json"
    manifest.write_text(json.dumps({"files": [{"name": listed}]}))
    publish(tmp_path / "train.tf_record", 1)
    assert manifest.exists() == stays


def test_a_shard_of_another_program_is_refused(run_main):
    Path("texts").write_text("a\n")
    theirs = Path("train.tf_record-00000-of-00002")
    theirs.write_text("theirs")
    line = "texts", "--input=texts", "--output=train.tf_record"
    with pytest.raises(SystemExit, match=f"{theirs} would be lost"):
        run_main(*line)
    with pytest.raises(ValueError, match="would be lost"):
        publish("train.tf_record", 1)
    assert theirs.read_text() == "theirs"
    run_main(*line, "--overwrite")
    assert not theirs.exists()


def test_a_shard_that_was_edited_is_refused(tmp_path):
    publish(tmp_path / "counts", 1)
    (tmp_path / "counts-00000-of-00001").write_bytes(b"own")
    with pytest.raises(ValueError, match="would be lost"):
        publish(tmp_path / "counts", 2)


def test_a_split_that_disagrees_is_refused(wordpiece, tmp_path):
    flags = ["--eval_file=-", "--model=bert-base-cased", "--output_dir", tmp_path]
    wordpiece("classify", *flags, stdin="text,label\na,0\nb,1\n")
    with pytest.raises(Exception, match="different vocabularies"):
        write_texts(tmp_path, ["a"])
    assert not list(tmp_path.glob("train*"))


def test_an_input_is_not_taken_for_an_earlier_shard(run_main):
    Path("corpus-00000-of-00009").write_text("a\n")
    with pytest.raises(SystemExit, match="corpus-00000-of-00009 is an input"):
        run_main("texts", "--input=./corpus-*", "--output=corpus")


def test_a_bad_prefix_fails_before_the_launch():
    with pytest.raises(ValueError, match="needs the start of a file name"):
        WriteRecords("out/")
    with pytest.raises(ValueError, match=r"train\.tf_record.* not x"):
        WriteRecords("out/x", made_by=TextsToExamples())
    with pytest.raises(TypeError, match="made_by"):
        WriteRecords("train.tf_record", made_by=beam.Map(str))


def test_warnings_and_the_report_are_logged(run_main, caplog):
    answers = [{"text": "absent", "answer_start": 1}]
    row = {"id": "q7", "context": "京京 🙂 🙃", "question": "🙂?", "answers": answers}
    found = row | {"id": "q8", "answers": [{"text": "🙂", "answer_start": 3}]}
    Path("t.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(found)}")
    run_main("squad", "--input=t.jsonl", "--output=x")
    assert "q7" in caplog.text and "[UNK]" in caplog.text


def test_a_length_beyond_the_model_is_refused(tmp_path):
    (tmp_path / "vocab.txt").write_bytes((ROOT / "vocab/bert-base-uncased.txt").read_bytes())
    (tmp_path / "config.json").write_text('{"max_position_embeddings": 64}')
    TextsToExamples(tmp_path, max_seq_length=64)
    with pytest.raises(ValueError, match="--max_seq_length=65 is beyond the model"):
        TextsToExamples(package.Tokenizer(tmp_path), max_seq_length=65)


def test_the_task_pretrain(wordpiece, run_main):
    for name in "ab":
        Path(name).write_text(f"The {name} fox ran.\nIt was late.\nAll slept.\n\n" * 20)
    flags = ["--group_size=1", "--dupe_factor=2", "--masked_lm_prob=0.3", "--do_whole_word_mask"]
    wordpiece("pretrain", "--input_file=a,b", "--output_dir=command", *flags)
    run_main("pretrain", "--input=a,b", "--output=x", *flags)
    expected = Path("command/train.tf_record").read_bytes()
    assert Path("x-00000-of-00001").read_bytes() == expected


def test_the_task_words(run_main):
    Path("t.txt").write_text("The fox\nthe fox\n")
    publish("counts", 2)
    run_main("words", "--input=t.txt", "--output=counts", "--do_lower_case=false")
    assert not Path("counts-00001-of-00002").exists()
    lines = Path("counts-00000-of-00001").read_text().splitlines()
    assert sorted(lines) == ["The\t1", "fox\t2", "the\t1"]
