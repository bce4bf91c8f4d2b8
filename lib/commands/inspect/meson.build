convert_sources += files(
  'command.c',
  'file_name.c',
  'manifest_check.c',
  'reader.c',
  'rows.c',
  'show.c',
  'statistics.c',
)
