unit_tests += {'json': files('test_json.c'), 'text_file': files('test_text_file.c')}

executable('reprint', 'reprint.c', dependencies: internal)
