core_sources += files('boundary.c', 'chunker.c', 'outline.c', 'sentences.c', 'stream.c')
