convert_sources += files('label_list.c', 'labels.c')
