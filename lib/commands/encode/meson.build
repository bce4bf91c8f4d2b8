convert_sources += files('array.c', 'command.c', 'printer.c')
