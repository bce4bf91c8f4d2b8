core_sources += files('finder.c', 'grouping.c')
