convert_sources += files(
  'deflate.c',
  'descriptor.c',
  'inflate.c',
  'local.c',
  'local_sink.c',
  'scratch.c',
  'seekable.c',
  'source.c',
  'storage.c',
)
