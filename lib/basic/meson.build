generate_tables = executable(
  'generate_tables',
  'generate_tables.c',
  include_directories: includes,
  dependencies: dependency('libutf8proc', native: true),
  native: true,
)

core_sources += custom_target(output: 'tables.c', command: generate_tables, capture: true)
core_sources += files('normalize.c', 'normalized_text.c', 'offsets.c', 'scan.c', 'sieve.c', 'splitter.c')

if host_machine.cpu_family() == 'x86_64'
  core_sources += files('scan_avx2.c', 'scan_avx512.c')
elif host_machine.cpu_family() == 'aarch64'
  core_sources += files('scan_neon.c')
elif host_machine.cpu_family() == 'wasm32'
  core_sources += files('scan_wasm.c')
endif
