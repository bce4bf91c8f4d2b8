"""TensorFlow's own way to write and read records, for the peers of the converters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import harness
import tensorflow as tf


def write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    """Each value is an integer or a list of them."""
    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in records:
            example = tf.train.Example()
            for name, value in record.items():
                values = value if isinstance(value, list) else [value]
                example.features.feature[name].int64_list.value.extend(values)
            writer.write(example.SerializeToString())


def contender(name: str, command: harness.Command, output: Path) -> harness.Contender:
    """A command that writes `output`, and is not charged for deleting that of the pass before."""
    return harness.Contender(
        name, lambda _: harness.run(command), lambda: output.unlink(missing_ok=True)
    )


def _read(path: Path) -> Iterator[Any]:
    for batch in tf.data.TFRecordDataset(str(path)).batch(1024).as_numpy_iterator():
        yield from map(tf.train.Example.FromString, batch)


def require_equal(ours: Path, theirs: Path) -> int:
    """Returns how many records there are."""
    count = 0
    for left, right in zip(_read(ours), _read(theirs), strict=True):
        if left != right:
            raise SystemExit(f"record {count} differs between {ours} and {theirs}")
        count += 1
    return count


def race_peer(
    command: harness.Command,
    outputs: tuple[Path, Path],
    peer: harness.Contender,
    passes: int,
    size: int,
) -> None:
    """Prints the times for an input of `size` bytes. The outputs are ours and the peer's."""
    contenders = [
        contender("wordpiece", command, outputs[0]),
        contender("wordpiece, one thread", [*command, "--threads=1"], outputs[0]),
        peer,
    ]
    timings = harness.race(contenders, passes)
    print(f"\n{size / 1e6:.1f} MB to {require_equal(*outputs)} records, the same from both")
    print(harness.timing_table(timings, size))
