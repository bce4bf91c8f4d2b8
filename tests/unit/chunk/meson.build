unit_tests += {'chunk': files('test_chunk.c')}
