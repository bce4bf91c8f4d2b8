convert_sources += files(
  'example.c',
  'features.c',
  'pieces.c',
  'reader.c',
  'task.c',
  'thresholds.c',
  'vocabulary.c',
)
