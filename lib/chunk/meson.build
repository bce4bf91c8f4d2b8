convert_sources += files('boundary.c', 'chunker.c')
