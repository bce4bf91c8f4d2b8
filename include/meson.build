public_includes = include_directories('.')

install_subdir('wordpiece', install_dir: get_option('includedir'))
