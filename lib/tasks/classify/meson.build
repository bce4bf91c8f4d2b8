convert_sources += files(
  'columns.c',
  'features.c',
  'inputs.c',
  'label_pass.c',
  'length_pass.c',
  'task.c',
  'totals.c',
)
