convert_sources += files('command.c', 'paths.c')
