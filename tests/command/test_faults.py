"""Every command, with each allocation and each file operation failing in turn.

The faults come from tests/unit/faults, which is linked into a copy of the command. Leaks of heap
memory are found when these tests run under `./dev sanitize`.
"""

import fcntl
import gzip
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from test_nq import example, in_original_layout

SAMPLE = Path(__file__).resolve().parents[2] / "examples/squad-sample.json"
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[Q]", "the", "tower", "a", "##b", "##s", "cafe"]
TALLY = re.compile(r"tally: (\d+) chances, (\d+) pages and (-?\d+) files leaked\n")
UNUSED_CONFIG = re.compile(r".*--bert_config_file is not used: .*Input/output error\n")

# Each job writes to `out` or to standard output, and has `rows.csv` on standard input.
JOBS = {
    "encode": "encode lines.txt.gz --format=jsonl --vocab_file=model",
    "encode-npy": "encode wide.txt --format=npy --output=out/ids.npy --vocab_file=model/vocab.txt",
    "decode": "decode ids.txt",
    "chunk": "chunk lines.txt.gz --max_tokens=6 --overlap=1 --output=out/chunks.jsonl.gz",
    "stats": "stats rows.csv --vocab_file=model/vocab.txt",
    "stats-squad": "stats squad.json --json",
    "train": "train lines.txt.gz --vocab_size=24 --limit_alphabet=5 --output_dir=out",
    "pretrain": "pretrain --input_file=lines.txt.gz,rows.csv --dupe_factor=2"
    " --input_format=lines --group_size=0.001 --output_file=out/a.tfrecord,out/b.tfrecord",
    "pretrain-table": "pretrain --input_file=spans.jsonl --text=text --pack --output_dir=out",
    "pretrain-split": "pretrain --input_file=lines.txt.gz --split_sentences --pack"
    " --output_dir=out",
    "pretrain-pack": "pretrain --input_file=lines.txt.gz --pack --format=npy --output_dir=out",
    "squad": "squad --train_file=squad.json --predict_file=squad.json --max_seq_length=80"
    " --num_shards=2 --bert_config_file=model/config.json --output_dir=out",
    "squad-spill": "squad --train_file=parts/*/flat.jsonl --align=offsets --shuffle_memory=0"
    " --compression=gzip --threads=3 --output_dir=out",
    "classify": "classify --train_file=- --format=npy --shuffle --output_dir=out",
    "classify-again": "classify --train_file=long.csv --output_dir=out",
    "classify-json": "classify --eval_file=rows.jsonl --format=jsonl --doc_stride=4"
    " --max_seq_length=8 --pad_to_batch=4 --output_dir=out",
    "tag": "tag --train_file=tags.conll --eval_fraction=0.5 --label_all_tokens --output_dir=out",
    "tag-spans": "tag --train_file=spans.jsonl --recipe=run_ner --keep=id --format=jsonl"
    " --output_dir=out",
    "nq": "nq --train_file=nq.jsonl.gz --vocab_file=model/vocab.txt --include_unknowns=1"
    " --output_dir=out",
    "answers": "answers --predict_file=squad.json --logits=logits.npz"
    " --manifest=made/eval.manifest.json --output_dir=out",
    "answers-json": "answers --predict_file=squad.json --logits=logits.jsonl --max_seq_length=96"
    " --vocab_file=bert-base-uncased --doc_stride=128 --output_dir=out",
    "answers-tags": "answers --predict_file=spans.jsonl --logits=tagged/logits.npy"
    " --output_dir=out",
    "answers-classes": "answers --predict_file=rows.jsonl --logits=classed/logits.npy"
    " --output_dir=out",
    "score-tags": "score spans.jsonl tagged/predictions.jsonl",
    "score-floats": "score rows.jsonl classed/predictions.jsonl",
    "score": "score squad.json predictions.json --na_prob_file=odds.json",
    "inspect": "inspect made/eval.tf_record* --show=2",
    "inspect-json": "inspect made/eval.tf_record* --json",
}
CONVERTERS = ("squad", "classify", "nq")


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def make_inputs():
    """Small files, with the irregularities that take the rarer paths."""
    flat = {"id": 1, "question": "Who?", "context": "The café's tower."}
    rows = [
        {**flat, "answers": {"text": ["tower"], "answer_start": [3]}},
        {**flat, "id": 2, "answers": {"text": ["moat"], "answer_start": [0]}},
    ]
    tokenizer = {
        "normalizer": {"type": "BertNormalizer"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "added_tokens": [{"id": len(TOKENS), "content": "new"}],
        "model": {"vocab": {token: number for number, token in enumerate(TOKENS)}},
    }
    ids = re.findall(r'"id": "(.*?)"', SAMPLE.read_text())
    return {
        "lines.txt.gz": gzip.compress("The new Café.\n\nabs towers\n".encode()),
        "wide.txt": "\ufeffThe café\r\na\n".encode("utf-16-le"),
        "ids.txt": b"101 7592 1010\n[2088, 999]\n",
        "model/vocab.txt": "\n".join(TOKENS).encode(),
        "model/tokenizer.json": json.dumps(tokenizer).encode(),
        "model/tokenizer_config.json": b'{"do_lower_case": true, "unk_token": "[UNK]"}',
        "model/config.json": b'{"max_position_embeddings": 512}',
        "squad.json": SAMPLE.read_bytes(),
        "parts/a/flat.jsonl": json_lines(rows),
        "parts/b/flat.jsonl": json_lines([{**rows[0], "id": 3}]),
        "rows.csv": 'Title\ntext;label\n"Café ""A""";good\nDull.;bad\n'.encode("utf-16"),
        "long.csv": b"text,label\na,Good\na,bad\n" + b"a " * 130 + b",good\n",
        "rows.jsonl": json_lines({"text": "é b c d e f g h i", "label": n / 2} for n in range(3)),
        "tags.conll": b"The O\ntowers B-X\n\nabs I-X\n",
        "spans.jsonl": json_lines([{"id": 1, "text": "The towers", "spans": [[4, 7, "X"]]}]),
        "nq.jsonl.gz": gzip.compress(
            json_lines([example(long=1, short=[(2, 4)]), in_original_layout(example(number=8))])
        ),
        "predictions.json": json.dumps(dict.fromkeys(ids[1:], "the granite")).encode(),
        "odds.json": json.dumps({key: len(key) % 3 for key in ids}).encode(),
    }


def read_files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def folder(wordpiece, tmp_path_factory):
    path = tmp_path_factory.mktemp("faults")
    write_files(path, make_inputs())
    flags = "--predict_file=squad.json --max_seq_length=96 --num_shards=2 --compression=zlib"
    wordpiece("squad", *flags.split(), "--output_dir=made", cwd=path)
    records = json.loads((path / "made/eval.manifest.json").read_text())["records"]
    logits = np.random.default_rng(1).random((records, 2, 96), np.float32)
    np.savez_compressed(path / "logits.npz", logits=logits, unique_ids=10**9 + np.arange(records))
    (path / "logits.jsonl").write_bytes(
        json_lines(
            {"unique_id": 10**9 + number, "start_logits": start, "end_logits": end}
            for number, (start, end) in enumerate(logits.tolist())
        )
    )
    for command, data, made, shape in [
        ("tag", "spans.jsonl", "tagged", (1, 16, 3)),
        ("classify", "rows.jsonl", "classed", (3, 1)),
    ]:
        files = [f"--predict_file={data}", f"--output_dir={made}"]
        wordpiece(command, f"--train_file={data}", *files, "--max_seq_length=16", cwd=path)
        np.save(path / made / "logits.npy", np.random.default_rng(1).random(shape))
        wordpiece("answers", *files, f"--logits={made}/logits.npy", cwd=path)
    return path


class Outcome(NamedTuple):
    status: int
    printed: bytes
    messages: str
    files: dict
    chances: int


class Job:
    """Runs a command line again and again, each time over the same earlier output."""

    def __init__(self, program, folder, name):
        self.program, self.folder, self.earlier = program, folder, {}
        command, *flags = JOBS[name].split()
        self.line = [command, "--threads=1", "--quiet", *flags]
        if command in CONVERTERS:
            self.earlier = self.run("none", 0, "--num_shards=3", "--names=huggingface").files
        else:
            self.earlier = dict.fromkeys(self.run("none", 0).files, b"earlier")
            if command in ("answers", "pretrain", "tag", "train"):  # No run wrote these files.
                self.line.append("--overwrite")
        self.whole = self.run("none", 0)
        assert self.whole.status == 0, self.whole.messages
        assert self.whole.printed or self.whole.files != self.earlier

    def run(self, kind, number, *flags):
        out = self.folder / "out"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        write_files(out, self.earlier)
        done = subprocess.run(
            [self.program, *self.line, *flags],
            input=(self.folder / "rows.csv").read_bytes(),
            capture_output=True,
            cwd=self.folder,
            env=os.environ | {"FAULT_KIND": kind, "FAULT_NUMBER": str(number)},
            timeout=60,
        )
        messages = done.stderr.decode()
        tally = TALLY.search(messages)
        assert done.returncode < 0 or (tally and tally.group(2, 3) == ("0", "0")), messages
        assert "Sanitizer" not in messages, messages
        files = read_files(out)
        chances = int(tally[1]) if tally else 0
        return Outcome(done.returncode, done.stdout, TALLY.sub("", messages), files, chances)

    def sweep(self, kind):
        chances = self.run(kind, 0).chances
        assert 3 < chances < 2000
        return [self.run(kind, number) for number in range(1, chances + 1)]

    def assert_whole(self, outcome):
        assert outcome[:4] == self.whole[:4]

    def assert_harmless(self, outcome):
        """Each file is whole, and a manifest vouches only for the files of its own run."""
        assert self.whole.printed.startswith(outcome.printed)
        files = visible(outcome.files)
        for name, content in files.items():
            assert content in (self.earlier.get(name), self.whole.files.get(name)), name
        for name in files:
            if name.endswith(".manifest.json"):
                run = self.earlier if files[name] == self.earlier[name] else self.whole.files
                assert split_of(name, files) == split_of(name, run)

    def assert_whole_or_refused(self, outcomes, cause):
        for outcome in outcomes:
            if outcome.status == 0:
                self.assert_whole(
                    outcome._replace(messages=UNUSED_CONFIG.sub("", outcome.messages))
                )
                continue
            assert outcome.status == 1, outcome.messages
            assert re.match(f"wordpiece: .*({cause})", outcome.messages.splitlines()[-1])
            assert outcome.files == visible(outcome.files)
            self.assert_harmless(outcome)
        assert any(outcome.status == 1 for outcome in outcomes)


def visible(files):
    return {name: content for name, content in files.items() if not name.endswith(".tmp")}


def split_of(manifest, files):
    prefix = manifest.removesuffix("manifest.json")
    return {name: content for name, content in files.items() if name.startswith(prefix)}


@pytest.fixture
def job(wordpiece_path, folder, name):
    program = wordpiece_path.parents[1] / "tests/unit/faults/wordpiece"
    if not program.exists():
        pytest.skip("the command with faults is built only with glibc")
    if os.environ.get("WORDPIECE_SANITIZER") == "thread" and "--threads" not in JOBS[name]:
        pytest.skip("this job has one thread")
    return Job(program, folder, name)


@pytest.fixture(params=["unnamed drafts", "named drafts"])
def drafts(request, monkeypatch):
    if request.param == "named drafts":
        monkeypatch.setenv("FAULT_NO_UNNAMED_FILES", "1")


@pytest.mark.parametrize("name", JOBS)
def test_each_allocation_may_fail(job):
    job.assert_whole_or_refused(job.sweep("memory"), "memory")


@pytest.mark.parametrize("name", ["encode-npy", "squad-spill"])
def test_memory_may_stay_exhausted(job):
    job.assert_whole_or_refused(job.sweep("memory_for_good"), "memory")


@pytest.mark.parametrize("name", JOBS)
def test_each_file_operation_may_fail(job):
    job.assert_whole_or_refused(job.sweep("disk"), "No space left|Input/output error")


@pytest.mark.parametrize("name", ["squad-spill"])
def test_a_full_disk_leaves_no_named_draft(job, monkeypatch):
    monkeypatch.setenv("FAULT_NO_UNNAMED_FILES", "1")
    job.assert_whole_or_refused(job.sweep("disk"), "No space left|Input/output error")


@pytest.mark.parametrize("name", JOBS)
def test_short_and_interrupted_calls_change_nothing(job):
    for most_bytes in (1, 7):
        outcome = job.run("trickle", most_bytes)
        job.assert_whole(outcome)
        assert outcome.chances > 10


@pytest.mark.usefixtures("drafts")
@pytest.mark.parametrize("name", ["encode-npy", "squad", "answers"])
def test_ctrl_c_leaves_all_of_one_run(job):
    for outcome in job.sweep("sigint"):
        assert outcome.status == -signal.SIGINT
        assert outcome.files in (job.earlier, job.whole.files)


@pytest.mark.usefixtures("drafts")
@pytest.mark.parametrize("name", ["encode-npy", "squad", "classify", "answers"])
def test_a_kill_at_any_moment_leaves_no_partial_file(job):
    stages = ""
    for outcome in job.sweep("sigkill"):
        assert outcome.status == -signal.SIGKILL
        job.assert_harmless(outcome)
        files = visible(outcome.files)
        stages += "e" if files == job.earlier else "n" if files == job.whole.files else "-"
    assert re.fullmatch("e+-*n+", stages)


@pytest.mark.parametrize("name", ["encode", "decode", "score", "inspect"])
def test_a_reader_that_leaves_ends_the_command_quietly(wordpiece_path, folder, name):
    reader, writer = os.pipe()
    os.close(reader)
    line = [wordpiece_path, *JOBS[name].split(), "--quiet"]
    done = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE, cwd=folder)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE
    assert all(b"warning" in message for message in done.stderr.splitlines())


def test_no_file_takes_the_place_of_a_closed_standard_error(wordpiece_path, tmp_path):
    line = ["sh", "-c", '"$0" encode --text=a --output=ids 2>&-', wordpiece_path]
    subprocess.run(line, input=b'{"a": "cafe"} {}', cwd=tmp_path, check=True)  # It warns.
    assert (tmp_path / "ids").read_text() == "101 7668 102\n101 102\n"


def test_a_run_publishes_only_while_it_has_the_folder(wordpiece_path, folder, tmp_path):
    other_run = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(other_run, fcntl.LOCK_EX)
    line = [wordpiece_path, *JOBS["squad"].split(), "--quiet", f"--output_dir={tmp_path}"]
    with subprocess.Popen(line, cwd=folder) as process:
        try:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            assert not visible(read_files(tmp_path))
        finally:
            os.close(other_run)
    assert process.returncode == 0
    assert "train.manifest.json" in read_files(tmp_path)
