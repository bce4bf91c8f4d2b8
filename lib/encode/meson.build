core_sources += files(
  'batch.c',
  'cache.c',
  'cut.c',
  'decode.c',
  'emit.c',
  'encoder.c',
  'flat.c',
  'minibatches.c',
  'misses.c',
  'probe.c',
  'render.c',
  'rows.c',
  'stage.c',
  'tokens.c',
  'window.c',
)

if host_machine.cpu_family() == 'x86_64'
  core_sources += files('probe_avx2.c')
endif
