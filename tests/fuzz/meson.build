support = static_library(
  'fuzz',
  ['fuzz.c', 'jobs.c', 'tokenizers.c', '../unit/naive.c', is_fuzzing ? [] : 'replay.c'],
  dependencies: [internal, cmocka],
)

foreach name : [
  'text',
  'vocab',
  'tokenizer_json',
  'lines',
  'squad',
  'table',
  'literal',
  'conll',
  'spans',
  'arrow',
  'nq',
  'record',
  'npy',
  'manifest',
  'predictions',
]
  program = executable(
    name,
    name + '.c',
    link_with: support,
    link_args: is_fuzzing ? '-fsanitize=fuzzer' : [],
    dependencies: [internal, cmocka],
  )
  if not is_fuzzing
    test('samples_' + name, program, args: meson.current_source_dir() / 'samples' / name)
  endif
endforeach
