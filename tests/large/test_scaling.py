"""Time and memory are linear: each case runs at two sizes, one ten times the other.

Quadratic work would take 100 times as long. The bounds leave room for caches and a busy machine.
"""

import json
import random
import shutil
import subprocess

import numpy as np
import pytest

MB = 10**6
PHRASE = b"The unaffable caf\xc3\xa9 by the lock, 1,204 barges on. "
SPECIALS = "[UNK]\n[CLS]\n[SEP]\n"


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture
def measure(wordpiece_path, folder):
    """Gives the CPU seconds and the peak bytes of a command line."""

    def run(line):
        timer = ["time", "--format=%U %S %M", "--output=usage"]
        command = [wordpiece_path, *line.split(), "--quiet", "--threads=2"]
        subprocess.run([*timer, *command], cwd=folder, check=True)
        user, system, kibibytes = map(float, (folder / "usage").read_text().split())
        return user + system, kibibytes * 1024

    return run


@pytest.fixture
def assert_linear(request):
    def check(run, size, memory_growth=12):
        (short, small), (long, large) = run(size // 10), run(size)
        print(
            f"\n{request.node.name}: {short:.2f} s and {small / MB:.0f} MB,"
            f" then {long:.2f} s and {large / MB:.0f} MB"
        )
        assert long < 30 * max(short, 0.05)
        assert large < memory_growth * small

    return check


def test_a_line_of_500_mb(measure, folder, assert_linear):
    def run(size):
        repeats = size // len(PHRASE)
        (folder / "text").write_bytes(PHRASE * repeats)
        usage = measure("encode text --format=bin --output=ids")
        ids = np.memmap(folder / "ids", np.uint32, "r")[1:-1].reshape(repeats, -1)
        assert (ids == ids[0]).all()
        return usage

    assert_linear(run, 500 * MB, memory_growth=2)


def test_a_word_of_50_mb(measure, folder, assert_linear):
    def run(size):
        (folder / "text").write_bytes(b"a" * size)
        usage = measure("encode text --output=ids")
        assert (folder / "ids").read_text() == "101 100 102\n"
        return usage

    assert_linear(run, 50 * MB)


def test_a_context_of_10_mb_with_1000_questions(measure, folder, assert_linear):
    (folder / "train.tf_record").symlink_to("/dev/null")  # There are gigabytes of records.

    def run(size):
        phrase = PHRASE.decode()
        repeats = size // len(PHRASE)
        starts = [len(phrase) * (repeats * i // 1000) + phrase.index("lock") for i in range(1000)]
        questions = [
            {
                "id": start,
                "question": "Where?",
                "answers": [{"text": "lock", "answer_start": start}],
            }
            for start in starts
        ]
        paragraph = {"context": phrase * repeats, "qas": questions}
        (folder / "data").write_text(json.dumps({"data": [{"paragraphs": [paragraph]}]}))
        usage = measure("squad --train_file=data --doc_overlap=8 --output_dir=.")
        manifest = json.loads((folder / "train.manifest.json").read_text())
        assert manifest["records"] > 1000 * (manifest["tokens"] // 384 - 6)
        return usage

    assert_linear(run, 10 * MB)


def test_a_vocabulary_of_a_million_tokens_that_collide(measure, folder, assert_linear):
    """Each first letter has 500 children, strewn too widely for the trie to interleave them."""

    def run(size):
        seeded = random.Random(size)
        letters = range(0xF0000, 0x10FF00)
        tokens = "".join(
            f"{chr(first)}{chr(second)}\n"
            for first in letters[: size // 500]
            for second in seeded.sample(letters, 500)
        )
        (folder / "vocab.txt").write_text(SPECIALS + tokens)
        (folder / "text").write_text(tokens)
        usage = measure(
            "encode text --vocab_file=vocab.txt --noadd_special_tokens --format=bin --output=ids"
        )
        assert np.array_equal(np.fromfile(folder / "ids", np.uint32), np.arange(size) + 3)
        return usage

    assert_linear(run, 10**6)


def test_a_token_of_a_million_letters_that_almost_matches(measure, folder, assert_linear):
    def run(size):
        run_of_a = "a" * (size - 1)
        (folder / "vocab.txt").write_text(f"{SPECIALS}a\n##a\n{run_of_a}b\n##{run_of_a}b\n")
        (folder / "text").write_text(f"{run_of_a}\n" * 10)
        usage = measure(
            f"encode text --vocab_file=vocab.txt --max_word_length={size} --format=bin --output=ids"
        )
        assert (folder / "ids").stat().st_size == 10 * (size + 1) * 4
        return usage

    assert_linear(run, 10**6)


@pytest.mark.parametrize(
    ("line", "array"),
    [
        ("encode rows --output=ids.npy", "ids.npy"),
        (
            "classify --predict_file=rows --noheader --text=1 --output_dir=.",
            "predict.input_ids.npy",
        ),
    ],
    ids=["encode", "classify"],
)
def test_an_array_beyond_4_gib(measure, folder, line, array):
    rows, columns = 1030, 1 << 20
    (folder / "rows").write_text("a\n" * (rows - 1) + "hello\n")
    seconds, peak = measure(f"{line} --format=npy --max_seq_length={columns}")
    ids = np.load(folder / array, mmap_mode="r")
    print(f"\n{array} of {ids.nbytes / MB:.0f} MB: {seconds:.2f} s and {peak / MB:.0f} MB")
    assert ids.shape == (rows, columns)
    assert ids[-2:, :4].tolist() == [[101, 1037, 102, 0], [101, 7592, 102, 0]]
    assert peak < ids.nbytes / 10


@pytest.fixture(scope="module")
def rows_of_2_gb(tmp_path_factory):
    """Prose with words that never repeat and labels that seldom do, which fill every list."""
    path = tmp_path_factory.mktemp("shared") / "rows"
    draw = random.Random(0)
    with path.open("wb") as file:
        file.write(b"text\tlabel\n")
        while file.tell() < 2000 * MB:
            rare = (draw.getrandbits(48) for _ in range(1000))
            file.writelines(b"%s%x.\t%x\n" % (PHRASE * 8, word, word >> 28) for word in rare)
    yield path
    path.unlink()


@pytest.mark.parametrize(
    "line",
    [
        "stats --json --input_format=lines",
        "stats --json --text=text --label=label",
        "chunk --input_format=lines",
        "chunk --text=text",
    ],
)
def test_2_gb_take_under_100_mb(measure, folder, rows_of_2_gb, line):
    seconds, peak = measure(f"{line} {rows_of_2_gb} --output=result")
    print(f"\n{line}: {seconds:.1f} s and {peak / MB:.0f} MB")
    if line.startswith("stats"):
        assert json.loads((folder / "result").read_text())["examples"] > 4 * 10**6
    else:
        assert (folder / "result").stat().st_size > 2000 * MB
    assert peak < 100 * MB
