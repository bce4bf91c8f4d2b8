convert_sources += files('label_offsets.c', 'labels.c', 'reader.c', 'units.c')
