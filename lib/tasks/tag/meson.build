convert_sources += files('features.c', 'inputs.c', 'schemes.c', 'sentence.c', 'tag_pass.c', 'tags.c', 'task.c')
