public_includes = include_directories('.')

if installs_all
  install_subdir('wordpiece', install_dir: get_option('includedir'))
endif
