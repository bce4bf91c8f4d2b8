python = import('python').find_installation(pure: false)

# Older releases of meson can compile the extension, which is enough for the linters, but they do
# not give it the stable ABI's file name. Free-threaded Python has no such ABI.
stable_abi = {}
if meson.version().version_compare('>=1.3') and python.get_variable('Py_GIL_DISABLED', 0) != 1
  stable_abi = {'limited_api': '3.11'}
endif

python.extension_module(
  '_core',
  files(
    'extension/arrays.c',
    'extension/arrow_host.c',
    'extension/binding.c',
    'extension/chunks.c',
    'extension/column.c',
    'extension/command.c',
    'extension/credentials.c',
    'extension/entities.c',
    'extension/flat.c',
    'extension/hub.c',
    'extension/inputs.c',
    'extension/jobs.c',
    'extension/lists.c',
    'extension/model.c',
    'extension/module.c',
    'extension/ndarray.c',
    'extension/qa.c',
    'extension/request.c',
    'extension/shards.c',
    'extension/share.c',
    'extension/texts.c',
    'extension/utf8.c',
    'extension/utf8_avx2.c',
  ),
  command_line_sources,
  dependencies: [internal, python.dependency()],
  subdir: 'wordpiece',
  install: true,
  install_tag: 'python-runtime',
  kwargs: stable_abi,
)

install_subdir(
  'wordpiece',
  install_dir: python.get_install_dir(),
  exclude_directories: ['__pycache__'],
  install_tag: 'python-runtime',
)
