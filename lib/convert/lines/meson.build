convert_sources += files('decode.c', 'encode.c', 'filter.c', 'printer.c', 'spelling.c')
