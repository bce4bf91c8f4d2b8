convert_sources += files(
  'command.c',
  'confusion.c',
  'correlation.c',
  'labels.c',
  'metric.c',
  'nq.c',
  'nq_labels.c',
  'nq_predictions.c',
  'predictions.c',
  'rows.c',
  'tags.c',
)
