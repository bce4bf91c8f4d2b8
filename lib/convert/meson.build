convert_sources += files(
  'conversion.c',
  'describe.c',
  'filter.c',
  'holdout.c',
  'kept.c',
  'lengths.c',
  'model_checks.c',
  'publish.c',
  'split.c',
  'table_conversion.c',
  'table_pass.c',
  'texts.c',
)
