unit_tests += {'pipeline': files('test_pipeline.c')}
