"""Text that defeats a cache, a trie or a normalizer, in seeded lines that never repeat."""

from __future__ import annotations

import random
import string
from collections.abc import Callable

from harness import Corpus

MARKS = [chr(code) for code in range(0x300, 0x34F)]


def _words(seeded: random.Random, length: int, count: int) -> str:
    return " ".join("".join(seeded.choices(string.ascii_lowercase, k=length)) for _ in range(count))


LINES: dict[str, Callable[[random.Random], str]] = {
    "words that never repeat": lambda seeded: _words(seeded, 9, 100),
    "99-letter words": lambda seeded: _words(seeded, 99, 10),  # The longest that peers still split.
    "199-letter words": lambda seeded: _words(seeded, 199, 5),
    "only punctuation": lambda seeded: "".join(seeded.choices(string.punctuation, k=1000)),
    "runs of combining marks": lambda seeded: "a" + "".join(seeded.choices(MARKS, k=5000)),
}


def worst_case(name: str, size: int) -> Corpus:
    seeded = random.Random(name)
    line_size = len(LINES[name](seeded).encode())
    return Corpus(name, [LINES[name](seeded) for _ in range(size // line_size)])
