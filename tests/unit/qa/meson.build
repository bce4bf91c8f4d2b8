unit_tests += {'qa': files('test_qa.c')}
