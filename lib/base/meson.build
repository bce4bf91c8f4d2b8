base_sources = files('buffer.c', 'error.c', 'file.c', 'hash.c', 'map.c')

core_sources += base_sources + files('cpu.c', 'options.c', 'pipeline.c', 'version.c')
