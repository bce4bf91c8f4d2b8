unit_tests += {
  'batch': files('test_batch.c'),
  'by_parts': files('test_by_parts.c'),
  'cache': files('test_cache.c'),
  'dialects': files('test_dialects.c'),
  'encoder': files('test_encoder.c'),
  'excerpts': files('test_excerpts.c'),
  'properties': files('../naive.c', 'test_properties.c'),
  'shared_cache': files('test_shared_cache.c'),
}
