convert_sources += files(
  'columns.c',
  'features.c',
  'inputs.c',
  'label_doubts.c',
  'label_pass.c',
  'task.c',
)
