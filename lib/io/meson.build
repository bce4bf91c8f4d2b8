# The library itself reads tokenizer.json.
core_sources += files('bytes.c', 'json.c', 'json_string.c', 'number.c', 'place.c')

convert_sources += files(
  'blocks.c',
  'census.c',
  'csv.c',
  'digits.c',
  'heading.c',
  'json_stream.c',
  'json_writer.c',
  'printable.c',
  'table.c',
  'table_rows.c',
  'text_file.c',
  'transcoder.c',
)
