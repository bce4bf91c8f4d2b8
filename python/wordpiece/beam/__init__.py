"""Apache Beam transforms to serialized tf.train.Example messages. They need the extra [beam].

Each converter runs a `wordpiece` command on the workers, and takes its flags as keywords. It
counts, in the namespace "wordpiece", its examples and records, and what it skipped or repaired.
"""

from wordpiece.beam._elements import (
    RowsToExamples,
    SquadToExamples,
    TagsToExamples,
    TextsToExamples,
)
from wordpiece.beam._files import DocumentsToExamples, FilesToExamples
from wordpiece.beam._sink import WriteRecords
from wordpiece.beam._word_counts import CountWords

__all__ = [
    "CountWords",
    "DocumentsToExamples",
    "FilesToExamples",
    "RowsToExamples",
    "SquadToExamples",
    "TagsToExamples",
    "TextsToExamples",
    "WriteRecords",
]
