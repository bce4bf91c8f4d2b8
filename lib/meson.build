includes = [public_includes, include_directories('.')]

# Each folder adds to one of two lists: the installed library, or the file converters behind the
# command and the Python package.
core_sources = []
convert_sources = []
convert_dependencies = [zlib]

# The pipeline, in order. A folder may include only from those before it: `./dev lint` checks.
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
  convert_dependencies += dependency('iconv')
  subdir('storage')
  subdir('input')
  subdir('job')
  subdir('output')
  subdir('convert')
  subdir('tasks')
  subdir('commands')
endif

core_dependencies = [utf8proc, uthash, threads, libm]

# This pass packs a struct's fields into vector registers, which stalls the tokenizer's loops.
core_args = cc.get_supported_arguments('-fno-tree-slp-vectorize')
if is_windows
  # There, GCC does not align the stack for the wide vectors that it spills (its bug 54412).
  core_args += cc.get_id() == 'gcc' ? ['-Wa,-muse-unaligned-vector-move'] : []
  core_args += '-DWP_BUILDING_DLL'
endif

core = static_library(
  'wordpiece',
  core_sources,
  c_args: core_args,
  include_directories: includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: not is_wasm,
  install: installs_all,
)

installed = core
if not is_wasm
  # The soname changes only if a program built against an earlier release would break.
  installed = shared_library(
    'wordpiece',
    link_whole: core,
    link_args: is_windows ? ['-static'] : [], # So that the DLL needs none of MinGW's.
    dependencies: core_dependencies,
    version: meson.project_version(),
    soversion: 0,
    build_by_default: installs_all,
    install: installs_all,
  )
endif

wordpiece_dep = declare_dependency(link_with: core, include_directories: public_includes)
meson.override_dependency('wordpiece', wordpiece_dep)

if installs_all
  import('pkgconfig').generate(
    installed,
    libraries_private: core_dependencies,
    description: 'BERT\'s WordPiece tokenizer, question answering and TFRecord',
  )
endif

convert = static_library(
  'wordpiece-convert',
  convert_sources,
  include_directories: includes,
  dependencies: core_dependencies + convert_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: not is_wasm,
  build_by_default: false,
)

# Everything, with the internal headers: for the command, the Python package and the tests.
internal = declare_dependency(
  link_with: [convert, core],
  include_directories: includes,
  dependencies: core_dependencies + convert_dependencies,
)
