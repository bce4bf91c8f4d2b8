# Each folder adds its programs, as name: sources.
unit_tests = {}

subdir('base')
subdir('json')
subdir('record')
subdir('basic')
subdir('matcher')
subdir('model')
subdir('encode')
subdir('qa')
subdir('chunk')
subdir('entities')
if has_converters
  subdir('storage')
  subdir('input')
  subdir('output')
  subdir('faults')
endif

foreach name, sources : unit_tests
  program = executable('test_' + name, sources, dependencies: [internal, cmocka])
  test(name, program, timeout: 300)
endforeach
