convert_sources += files('command.c', 'model_files.c')
