if not cc.has_function('__libc_malloc')
  warning('the fault tests need glibc, and are left out')
  subdir_done()
endif

wrap_args = []
foreach name : [
  'strdup',
  'strndup',
  'iconv_open',
  'mmap64',
  'munmap',
  'pthread_create',
  'open64',
  'read',
  'pread64',
  'write',
  'pwrite64',
  'fsync',
  'mkdir',
  'linkat',
  'rename',
  'unlink',
]
  wrap_args += '-Wl,--wrap=' + name
endforeach

# Not instrumented, because a sanitizer allocates before it is ready.
injector = declare_dependency(
  link_whole: static_library('inject', 'inject.c', c_args: '-fno-sanitize=all'),
  link_args: wrap_args,
)

test(
  'allocations',
  executable(
    'test_allocations',
    'test_allocations.c',
    include_directories: '..',
    dependencies: [internal, cmocka, injector],
  ),
  timeout: 300,
)

# For tests/command/test_faults.py.
executable(
  'wordpiece',
  'from_environment.c',
  objects: command.extract_all_objects(recursive: false),
  dependencies: [internal, injector],
)
