convert_sources += files(
  'agreement.c',
  'files.c',
  'folder.c',
  'format_jsonl.c',
  'format_npy.c',
  'format_parquet.c',
  'format_tfrecord.c',
  'formats.c',
  'manifest.c',
  'npy.c',
  'receipt.c',
  'row.c',
  'samples.c',
  'schema.c',
  'serializer.c',
  'settings.c',
  'shuffle.c',
  'varints.c',
  'writer.c',
)

if host_machine.cpu_family() == 'x86_64'
  convert_sources += files('varints_avx2.c')
endif
