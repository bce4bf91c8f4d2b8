core_sources += files(
  'batch.c',
  'by_parts.c',
  'cache.c',
  'cjk.c',
  'cut.c',
  'decode.c',
  'emit.c',
  'encoder.c',
  'flat.c',
  'minibatches.c',
  'misses.c',
  'places.c',
  'probe.c',
  'query.c',
  'render.c',
  'rows.c',
  'seeds.c',
  'shared_cache.c',
  'stage.c',
  'tokens.c',
  'window.c',
)

if host_machine.cpu_family() == 'x86_64'
  core_sources += files('cjk_avx2.c', 'places_avx2.c', 'probe_avx2.c')
endif
