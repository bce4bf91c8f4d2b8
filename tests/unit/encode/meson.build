unit_tests += {
  'batch': files('test_batch.c'),
  'dialects': files('test_dialects.c'),
  'encoder': files('test_encoder.c'),
  'loading': files('test_loading.c'),
  'properties': files('naive.c', 'test_properties.c'),
  'scan': files('test_scan.c'),
  'trie': files('naive.c', 'test_trie.c'),
}
