"""The public record.h against TensorFlow, both ways, on seeded random Examples."""

import ctypes
import random
from ctypes import POINTER, byref, c_float, c_int, c_int32, c_int64, c_size_t, c_void_p

import pytest
import tensorflow as tf
from c_library import Error, struct

NONE, BYTES, FLOAT, INT64, INT32 = range(5)
LISTS = {BYTES: "bytes_list", FLOAT: "float_list", INT64: "int64_list", INT32: "int64_list"}

Bytes = struct(data=c_void_p, length=c_size_t)  # Unlike c_char_p, it does not end at a NUL.
Feature = struct(name=Bytes, type=c_int, values=c_void_p, count=c_size_t)
C_TYPES = {NONE: c_int, BYTES: Bytes, FLOAT: c_float, INT64: c_int64, INT32: c_int32}


def borrow(data):
    return Bytes(ctypes.cast(data, c_void_p).value, len(data))


def copy(text):
    return ctypes.string_at(text.data, text.length)


class Codec:
    """An Example is a dictionary from names, in UTF-8, to a type and a list."""

    def __init__(self, library):
        self.library, self.codec = library, c_void_p()
        assert library.wp_record_codec_new(byref(self.codec), None) == 0

    def call(self, function, *arguments):
        error = Error()
        status = getattr(self.library, function)(self.codec, *arguments, byref(error))
        assert status == 0, error.message

    def write(self, example):
        arrays = [
            (C_TYPES[kind] * len(values))(*(map(borrow, values) if kind == BYTES else values))
            for kind, values in example.values()
        ]
        features = [
            Feature(borrow(name), kind, ctypes.addressof(array), len(array))
            for (name, (kind, _)), array in zip(example.items(), arrays, strict=True)
        ]
        count, payload, record = len(features), Bytes(), Bytes()
        self.call("wp_example_write", (Feature * count)(*features), c_size_t(count), byref(payload))
        self.call("wp_record_write", payload, byref(record))
        return copy(record)

    def read(self, rest):
        payload, features, count = Bytes(), POINTER(Feature)(), c_size_t()
        self.call("wp_record_read", byref(rest), byref(payload))
        self.call("wp_example_read", payload, byref(features), byref(count))
        example = {}
        for each in features[: count.value]:
            values = ctypes.cast(each.values, POINTER(C_TYPES[each.type]))[: each.count]
            values = list(map(copy, values)) if each.type == BYTES else values
            example[copy(each.name)] = (each.type, values)
        return example


@pytest.fixture
def codec(wordpiece_path):
    codec = Codec(ctypes.CDLL(str(wordpiece_path.parent.parent / "lib/libwordpiece.so")))
    yield codec
    codec.library.wp_record_codec_free(codec.codec)


def random_value(rng, kind):
    if kind == BYTES:
        return rng.randbytes(rng.choice([0, 1, 127, 128, 300]))
    if kind == FLOAT:
        return c_float(rng.choice([0.0, float("inf"), rng.gauss(0, 1e6)])).value
    return rng.randrange(-(2**63), 2**63) >> rng.randrange(32 if kind == INT32 else 0, 64)


def random_examples(kinds):
    rng = random.Random(1)
    for _ in range(200):
        example = {}
        for name in rng.sample(["", "ids", "größe", "n" * 200, "a/b"], rng.randrange(6)):
            kind = rng.choice(kinds)
            count = 0 if kind == NONE else rng.choice([0, 1, 2, 40, 200])
            example[name.encode()] = (kind, [random_value(rng, kind) for _ in range(count)])
        yield example


def in_tensorflow(example):
    features = {
        name.decode(): {} if kind == NONE else {LISTS[kind]: {"value": values}}
        for name, (kind, values) in example.items()
    }
    return tf.train.Example(features={"feature": features})


def test_tensorflow_reads_what_the_library_writes(codec, tmp_path):
    examples = list(random_examples([NONE, BYTES, FLOAT, INT64, INT32]))
    path = tmp_path / "records"
    path.write_bytes(b"".join(map(codec.write, examples)))
    payloads = tf.data.TFRecordDataset(str(path)).as_numpy_iterator()
    assert list(map(tf.train.Example.FromString, payloads)) == list(map(in_tensorflow, examples))


def test_the_library_reads_what_tensorflow_writes(codec, tmp_path):
    examples = list(random_examples([NONE, BYTES, FLOAT, INT64]))
    path = tmp_path / "records"
    with tf.io.TFRecordWriter(str(path)) as writer:
        for example in examples:
            writer.write(in_tensorflow(example).SerializeToString())
    content = path.read_bytes()
    rest = borrow(content)
    assert [codec.read(rest) for _ in examples] == examples
    assert rest.length == 0
