convert_sources += files(
  'candidates.c',
  'counting.c',
  'exchange.c',
  'model_files.c',
  'task.c',
  'vocabulary.c',
  'word_table.c',
)
