convert_sources += files('command.c')
