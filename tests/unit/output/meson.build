unit_tests += {'manifest': files('test_manifest.c'), 'npy': files('test_npy.c'), 'samples': files('test_samples.c')}
