convert_sources += files('commands.c', 'flags.c', 'job.c', 'shared_flags.c')

subdir('squad')
subdir('classify')
subdir('nq')
subdir('lines')
subdir('answers')
subdir('inspect')
