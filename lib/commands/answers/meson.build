convert_sources += files(
  'answering.c',
  'command.c',
  'logits.c',
  'logits_array.c',
  'logits_json.c',
  'nq.c',
  'predictions.c',
  'questions.c',
  'squad.c',
  'zip.c',
)
