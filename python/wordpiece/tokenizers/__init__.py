"""A stand-in for the `tokenizers` library, version 0.x, for WordPiece models.

    from wordpiece.tokenizers import Tokenizer   # In place of: from tokenizers import Tokenizer

It imports neither that library nor transformers.
"""

from wordpiece.tokenizers._encoding import Encoding
from wordpiece.tokenizers._holders import speed_up
from wordpiece.tokenizers._parts import AddedToken
from wordpiece.tokenizers._tokenizer import Tokenizer

__all__ = ["AddedToken", "Encoding", "Tokenizer", "speed_up"]

# A pickle names its class by module, and must still load after the private modules have moved.
AddedToken.__module__ = Encoding.__module__ = Tokenizer.__module__ = __name__
