core_sources += files('qa.c', 'ranking.c', 'windows.c')
