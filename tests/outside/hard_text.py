"""Text that tries a tokenizer: every promised code point, and seeded mixtures of awkward ones."""

import functools
import sys
import unicodedata

# Their general category or case properties changed after Unicode 14.
RECLASSIFIED = {0x0295, 0x1171E}

WORDS = """
    the Unaffable tokenization résumé naïve İstanbul Straße ǅ ﬁ 1895 x I привет ΟΔΟΣ Σ ς Α
    한글 하 \u1112 中 文 \uf900 りんご ガ ไทย हिन्दी 😀 \U0002b820 \U00020000 ≠ ≮
    [SEP] [MASK] [UNK] [sep] <s> </s> <mask> <unk> <UNK> ##ing [unused1]
"""
PIECES = [
    *WORDS.split(),
    *"\u0345\u09cb\u0bca\u037e\u1fef\u0385\U0001d160",
    *".,':^`_-$#[]<>’“—…。，·",
    *"    \t\n\r\u00a0\u2028\u202f\u3000",
    *"\0\x01\x0b\x1c\x7f\x85\u00ad\u200b\u200d\ufeff\ufffd\ue000",
    *"\u0301\u0327\u0334\u034f\u0f73\u1734\u1b44\u302e\u08d4\U0001d165\U0001d16d",
    "a" * 60,
    "한" * 30,
]


@functools.cache
def promised_characters():
    assert unicodedata.unidata_version == "14.0.0", "the oracles need Python 3.11's Unicode 14"
    return [
        chr(code)
        for code in range(sys.maxunicode + 1)
        if unicodedata.category(chr(code)) not in ("Cn", "Cs") and code not in RECLASSIFIED
    ]


def every_character(pattern, private_use=True):
    """Lines that together hold `pattern` filled in with each promised character."""
    characters = [
        char
        for char in promised_characters()
        if private_use or unicodedata.category(char) != "Co" or ord(char) % 1000 == 0
    ]
    for start in range(0, len(characters), 64):
        yield " ".join(pattern.replace("@", char) for char in characters[start : start + 64])


def random_text(random, most_pieces=30):
    characters = promised_characters()
    return "".join(
        random.choice(PIECES) if random.random() < 0.95 else characters[random.randrange(20000)]
        for _ in range(random.randrange(most_pieces))
    )


def write_revealing_vocab(path):
    """A vocabulary of single characters, whose ids show all that normalizing did."""
    characters = [char for char in promised_characters() if not char.isspace()]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens += [prefix + char for char in characters for prefix in ("", "##")]
    path.write_bytes("".join(f"{token}\n" for token in tokens).encode())
    return {token: number for number, token in enumerate(tokens)}
