convert_sources += files('decode.c', 'encode.c', 'filter.c', 'formatter.c', 'spelling.c')
