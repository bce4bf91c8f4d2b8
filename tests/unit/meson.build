# Each folder adds its programs, as name: sources.
unit_tests = {}

foreach folder : ['base', 'encode', 'squad', 'record', 'storage', 'io', 'output', 'convert']
  subdir(folder)
endforeach

subdir('faults')

foreach name, sources : unit_tests
  program = executable('test_' + name, sources, dependencies: [internal, cmocka])
  test(name, program, timeout: 300)
endforeach
