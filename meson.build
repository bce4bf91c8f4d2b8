project(
  'wordpiece',
  'c',
  version: '0.3.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
if host_machine.endian() != 'little' or build_machine.endian() != 'little'
  error('wordpiece needs a little-endian machine')
endif

project_args = [
  '-D_GNU_SOURCE',
  '-DWP_VERSION_STRING="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wvla',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
]

# What other systems than Linux lack, for the library and for the programs that the build runs.
libc_args = {}
foreach system : ['darwin', 'wasi', 'windows']
  libc_args += {system: ['-include', meson.current_source_dir() / 'lib/base/system_libc.h']}
endforeach
add_project_arguments(project_args, libc_args.get(host_machine.system(), []), language: 'c')
add_project_arguments(
  project_args,
  libc_args.get(build_machine.system(), []),
  language: 'c',
  native: true,
)

is_windows = host_machine.system() == 'windows'
is_wasm = host_machine.cpu_family() == 'wasm32'
# The command and its converters need the files and signals of POSIX.
has_converters = not is_windows and not is_wasm

# For a library that is missing, meson builds the one that subprojects/ names.
utf8proc = dependency('libutf8proc')
uthash = cc.has_header('uthash.h') ? declare_dependency() : dependency('uthash')
zlib = has_converters ? dependency('zlib') : declare_dependency()
threads = is_wasm ? declare_dependency() : dependency('threads')
libm = cc.find_library('m', required: false)

# A wheel or a parent project takes only what it needs.
installs_all = not get_option('python') and not meson.is_subproject()

if get_option('python')
  site_dir = import('python').find_installation(pure: false).get_install_dir()
  package_dir = site_dir / 'wordpiece'
  if utf8proc.type_name() == 'internal'
    install_data(
      subproject('utf8proc').get_variable('license'),
      rename: 'LICENSE-utf8proc.md',
      install_dir: package_dir,
      install_tag: 'python-runtime',
    )
  endif
endif

subdir('include')
subdir('lib')
if installs_all and not is_wasm
  subdir('platforms/cmake')
endif
if has_converters
  subdir('cli')
  subdir('bench')
endif
if is_wasm and installs_all
  subdir('platforms/wasm')
endif
subdir('tests')
if get_option('python')
  subdir('python')
endif
