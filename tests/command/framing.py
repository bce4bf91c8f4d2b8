"""CRC32C, TFRecord framing and tf.train.Example, written apart from the library's."""

import struct


def _table_entry(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value


_TABLE = [_table_entry(byte) for byte in range(256)]


def crc32c(data):
    state = 0xFFFFFFFF
    for byte in data:
        state = state >> 8 ^ _TABLE[(state ^ byte) & 0xFF]
    return state ^ 0xFFFFFFFF


def with_crc(data):
    crc = crc32c(data)
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def frame(payload):
    return with_crc(struct.pack("<Q", len(payload))) + with_crc(payload)


def varint(value):
    value %= 2**64
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def delimited(number, content):
    return bytes([number << 3 | 2]) + varint(len(content)) + content


def feature(values):
    if isinstance(values[0], bytes):
        return delimited(1, b"".join(delimited(1, value) for value in values))
    if isinstance(values[0], float):
        return delimited(2, delimited(1, struct.pack(f"<{len(values)}f", *values)))
    return delimited(3, delimited(1, b"".join(map(varint, values))))


def example(features):
    entries = (
        delimited(
            1, delimited(1, name.encode("utf-8", "surrogateescape")) + delimited(2, feature(values))
        )
        for name, values in features.items()
    )
    return delimited(1, b"".join(entries))
