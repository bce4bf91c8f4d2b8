"""--multi_label reads a list as it was meant, or refuses it."""

import pytest
from test_classify import Run, table


@pytest.fixture
def run(wordpiece, tmp_path):
    runner = Run(wordpiece, tmp_path)
    return lambda labels, *flags, status=0: runner(
        "--quiet", *flags, status=status, train=table([("a", label) for label in labels])
    )


@pytest.mark.parametrize(
    ("labels", "names", "vectors"),
    [
        (["[sci fi, drama]", "[sci fi]"], ["drama", "sci fi"], [[1, 1], [0, 1]]),
        (["{'x', 'y'}", "set()"], ["x", "y"], [[1, 1], [0, 0]]),
        (["[np.int64(1)]", "(np.int64(0), np.int64(1))"], None, [[0, 1], [1, 1]]),
        (["[np.str_('x')]", "[np.y, x]"], ["np.y", "x"], [[0, 1], [1, 1]]),
        (
            [repr(["a\xa0b", "it's"]), r"['c\d']"],
            ["a\xa0b", r"c\d", "it's"],
            [[1, 0, 1], [0, 1, 0]],
        ),
        (["[0 2]", "[1]"], None, [[1, 0, 1], [0, 1, 0]]),
        (["1.1,1.10", "1.1"], ["1.1", "1.10"], [[1, 1], [1, 0]]),
    ],
)
def test_lists_that_are_read(run, labels, names, vectors):
    done = run(labels, "--multi_label")
    assert (done.manifest()["labels"], done.feature("label_ids")) == (names, vectors)
    assert done.messages == ""


@pytest.mark.parametrize(
    "labels",
    [["[1, 0]", "[0, 1]"], ["[1.0, 0.0, 0.0]"], ["[0.1, 0.9]", "[0.7, 0.3]"], ["[True, False]"]],
)
def test_vectors_are_refused(run, labels):
    assert "vectors" in run(labels, "--multi_label", status=1).messages


@pytest.mark.parametrize("label", ["x|y", "x;y", "x y", 'c("x", "y")'])
def test_a_list_that_is_not_split_is_refused(run, label):
    assert "looks like a list" in run([label], "--multi_label", status=1).messages
    assert run([label], "--multi_label", "--label_type=class").messages == ""


def test_a_list_of_one_number_is_refused(run):
    assert "--multi_label" in run(["[2]", "[10]"], status=1).messages


def test_a_set_to_predict_is_known_or_ignored(wordpiece, tmp_path):
    done = Run(wordpiece, tmp_path)(
        "--multi_label",
        train=table([("a", "x,y"), ("b", "x")]),
        predict=table([("a", "Y"), ("a", "[]"), ("a", ""), ("a", "x,z")]),
    )
    assert done.feature("label_ids", "predict") == [[0, 1], [0, 0], [-1, -1], [-1, -1]]
