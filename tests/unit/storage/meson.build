unit_tests += {'compression': files('test_compression.c'), 'storage': files('test_storage.c')}
