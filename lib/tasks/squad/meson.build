convert_sources += files(
  'features.c',
  'fingerprint.c',
  'flags.c',
  'keys.c',
  'label_reference.c',
  'parser.c',
  'reader.c',
  'rows.c',
)
