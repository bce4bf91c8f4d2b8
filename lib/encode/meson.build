core_sources += files(
  'batch.c',
  'cache.c',
  'chunk.c',
  'cut.c',
  'decode.c',
  'encoder.c',
  'flat.c',
  'render.c',
  'rows.c',
  'stage.c',
  'tokens.c',
  'window.c',
)
