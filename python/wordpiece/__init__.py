"""BERT's WordPiece tokenizer, and converters from SQuAD, tables and Natural Questions."""

from wordpiece._batches import Batch
from wordpiece._chunks import Chunk
from wordpiece._core import VERSION as __version__
from wordpiece._encoding import BatchEncoding, CharSpan, Encoding, TokenSpan
from wordpiece._entities import Entity
from wordpiece._full_tokenizer import FullTokenizer
from wordpiece._jobs import answers, chunk, classify, nq, pretrain, score, squad, stats, tag, train
from wordpiece._qa import Answer, Answers, QuestionWindows
from wordpiece._tokenizer import Tokenizer

__all__ = [
    "Answer",
    "Answers",
    "Batch",
    "BatchEncoding",
    "CharSpan",
    "Chunk",
    "Encoding",
    "Entity",
    "FullTokenizer",
    "QuestionWindows",
    "TokenSpan",
    "Tokenizer",
    "__version__",
    "answers",
    "chunk",
    "classify",
    "nq",
    "pretrain",
    "score",
    "squad",
    "stats",
    "tag",
    "train",
]

# A pickle names its class by module, and must still load after the private modules have moved.
Tokenizer.__module__ = FullTokenizer.__module__ = __name__
