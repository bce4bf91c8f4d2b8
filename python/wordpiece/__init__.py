"""BERT's WordPiece tokenizer, and converters from SQuAD, tables and Natural Questions."""

from wordpiece._core import VERSION as __version__
from wordpiece._encoding import BatchEncoding, CharSpan, Encoding, TokenSpan
from wordpiece._full_tokenizer import FullTokenizer
from wordpiece._jobs import classify, nq, squad
from wordpiece._tokenizer import Tokenizer

__all__ = [
    "BatchEncoding",
    "CharSpan",
    "Encoding",
    "FullTokenizer",
    "TokenSpan",
    "Tokenizer",
    "__version__",
    "classify",
    "nq",
    "squad",
]

# A pickle names its class by module, and must still load after the private modules have moved.
Tokenizer.__module__ = FullTokenizer.__module__ = __name__
