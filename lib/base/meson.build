base_sources = files('buffer.c', 'bytes.c', 'error.c', 'file.c', 'hash.c', 'map.c', 'valid_utf8.c')
base_sources += files('system_posix.c', 'system_windows.c')

core_sources += base_sources
core_sources += files(
  'cpu.c',
  'number.c',
  'options.c',
  'pipeline.c',
  'place.c',
  'version.c',
)
if has_converters
  convert_sources += files('strings.c')
endif
