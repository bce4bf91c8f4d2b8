# For find_package(wordpiece). Making these files needs no CMake.
cmake_dir = get_option('libdir') / 'cmake/wordpiece'
cmake_values = configuration_data({
  'version': meson.project_version(),
  'includedir': get_option('includedir'),
  'libdir': get_option('libdir'),
  'bindir': get_option('bindir'),
  'shared_name': installed.full_path().split('/')[-1],
  'needs_utf8proc': utf8proc.type_name() == 'internal' ? 'FALSE' : 'TRUE',
})

import('cmake').configure_package_config_file(
  name: 'wordpiece',
  input: 'wordpieceConfig.cmake.in',
  configuration: cmake_values,
  install_dir: cmake_dir,
)

configure_file(
  input: 'wordpieceConfigVersion.cmake.in',
  output: 'wordpieceConfigVersion.cmake',
  configuration: cmake_values,
  format: 'cmake@',
  install_dir: cmake_dir,
)
