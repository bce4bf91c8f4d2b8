"""Apache Beam transforms to serialized tf.train.Example messages. They need the extra [beam].

Each makes the records of the `wordpiece` command, and takes its flags of the same names. Each
counts, in the namespace "wordpiece", its examples and records, and what it skipped or repaired.
"""

from wordpiece.beam._transforms import RowsToExamples, SquadToExamples, TextsToExamples

__all__ = ["RowsToExamples", "SquadToExamples", "TextsToExamples"]
