executable(
  'wordpiece',
  'binding.c',
  name_suffix: 'wasm',
  dependencies: wordpiece_dep,
  link_args: ['-mexec-model=reactor', '-s'],
)
