"""The shared library through ctypes, so that the C interface itself meets the oracles."""

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int32, c_size_t, c_uint32, c_void_p

BERT, HUGGINGFACE = 1, 2
SWITCHES = {None: 0, True: 1, False: 2}
TRUNCATIONS = {None: 0, "longest_first": 1, "only_first": 2, "only_second": 3}
SIDES = {"right": 0, "left": 1}
CODE_POINTS = 2


def struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Error = struct(status=c_int, system_error=c_int, message=ctypes.c_char * 1024)
Text = struct(data=c_char_p, length=c_size_t)
Sequence = struct(parts=POINTER(Text), count=c_size_t)
Input = struct(first=Sequence, second=Sequence)
TokenizerOptions = struct(
    size=c_size_t,
    dialect=c_int,
    **dict.fromkeys(["lower_case", "strip_accents", "split_cjk", "split_special_tokens"], c_int),
    max_word_length=c_uint32,
)
EncodeOptions = struct(
    size=c_size_t,
    **dict.fromkeys(["omit_special_tokens", "split_into_words", "overflow"], c_bool),
    **dict.fromkeys(["truncation", "truncation_side", "padding_side", "offsets"], c_int),
    **dict.fromkeys(["max_length", "overlap", "pad_to_length", "pad_to_multiple"], c_size_t),
)
FIELDS = ["ids", "type_ids", "attention_mask", "sequence_ids", "word_ids", "offsets"]
Encoding = struct(length=c_size_t, **dict.fromkeys(FIELDS, POINTER(c_int32)), next=c_void_p)


class Refused(Exception):
    pass


def sequence_of(text):
    if text is None:
        return Sequence()
    parts = [part.encode() for part in ([text] if isinstance(text, str) else text)]
    return Sequence((Text * (len(parts) + 1))(*(Text(p, len(p)) for p in parts)), len(parts))


class Encoder:
    def __init__(self, wordpiece_path, name, dialect=0, **switches):
        self.library = ctypes.CDLL(str(wordpiece_path.parent.parent / "lib/libwordpiece.so"))
        self.tokenizer, self.encoder = c_void_p(), c_void_p()
        values = {key: SWITCHES[value] for key, value in switches.items()}
        options = TokenizerOptions(ctypes.sizeof(TokenizerOptions), dialect, **values)
        self.call("wp_tokenizer_load", str(name).encode(), byref(options), byref(self.tokenizer))
        self.call("wp_encoder_new", self.tokenizer, byref(self.encoder))

    def __del__(self):
        self.library.wp_encoder_free(self.encoder)
        self.library.wp_tokenizer_free(self.tokenizer)

    def call(self, function, *arguments):
        error = Error()
        if getattr(self.library, function)(*arguments, byref(error)) != 0:
            raise Refused(error.message.decode())

    def encode(self, first, second=None, **settings):
        """Each window, as a dictionary of lists."""
        options = EncodeOptions(ctypes.sizeof(EncodeOptions), **settings)
        given = Input(sequence_of(first), sequence_of(second))
        result = c_void_p()
        self.call("wp_encode_input", self.encoder, byref(given), byref(options), byref(result))
        windows, address = [], result.value
        while address:
            window = Encoding.from_address(address)
            lengths = {name: window.length * (2 if name == "offsets" else 1) for name in FIELDS}
            arrays = {name: getattr(window, name) for name in FIELDS}
            windows.append({name: a[: lengths[name]] for name, a in arrays.items() if a})
            address = window.next
        return windows

    def ids(self, text):
        return self.encode(text, omit_special_tokens=True)[0]["ids"]
