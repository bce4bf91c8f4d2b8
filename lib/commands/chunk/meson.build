convert_sources += files('command.c', 'rows.c')
