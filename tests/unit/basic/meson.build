unit_tests += {
  'offsets': files('test_offsets.c'),
  'scan': files('emulated_avx512.c', 'test_scan.c'),
  'sieve': files('test_sieve.c'),
}
