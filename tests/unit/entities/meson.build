unit_tests += {'entities': files('test_entities.c')}
