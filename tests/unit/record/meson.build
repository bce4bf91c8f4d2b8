unit_tests += {'crc32c': files('test_crc32c.c'), 'record': files('test_record.c')}
