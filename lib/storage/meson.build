convert_sources += files(
  'backend.c',
  'deflate.c',
  'descriptor.c',
  'inflate.c',
  'isal.c',
  'local.c',
  'local_search.c',
  'local_sink.c',
  'output_name.c',
  'pattern.c',
  'scratch.c',
  'seekable.c',
  'source.c',
  'storage.c',
)

isal = dependency('libisal', version: '>=2.30', required: get_option('isal'))
if isal.found()
  convert_dependencies += [isal, declare_dependency(compile_args: '-DWP_HAS_ISAL')]
endif

# Only the headers are needed to build: the library is loaded when a gs:// path is first used.
libcurl = dependency('libcurl', version: '>=7.66', required: get_option('gcs'))
if libcurl.found()
  convert_dependencies += [
    libcurl.partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
    declare_dependency(compile_args: '-DWP_HAS_GCS'),
  ]
  convert_sources += files(
    'gcs/bucket.c',
    'gcs/call.c',
    'gcs/client.c',
    'gcs/copy.c',
    'gcs/credentials.c',
    'gcs/download.c',
    'gcs/gcloud.c',
    'gcs/http.c',
    'gcs/ledger.c',
    'gcs/libcurl.c',
    'gcs/object.c',
    'gcs/upload.c',
  )
endif
