core_sources += files(
  'codec.c',
  'crc32c.c',
  'crc32c_arm.c',
  'crc32c_sse42.c',
  'example.c',
  'example_parser.c',
  'tfrecord.c',
)
