convert_sources += files(
  'candidates.c',
  'counting.c',
  'exchange.c',
  'vocabulary.c',
  'word_table.c',
)
