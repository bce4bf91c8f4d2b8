unit_tests += {
  'formats': files('test_formats.c'),
  'manifest': files('test_manifest.c'),
  'npy': files('test_npy.c'),
  'samples': files('test_samples.c'),
  'twister': files('test_twister.c'),
  'varints': files('test_varints.c'),
}
