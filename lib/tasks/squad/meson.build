convert_sources += files(
  'answer_lengths.c',
  'features.c',
  'flags.c',
  'keys.c',
  'label_reference.c',
  'parser.c',
  'reader.c',
  'repeats.c',
  'rows.c',
  'task.c',
)
