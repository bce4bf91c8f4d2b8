# The Python package builds these into its extension.
command_line_sources = files(
  'command_line.c',
  'completions.c',
  'flag_listing.c',
  'help.c',
  'manual_page.c',
  'terminal.c',
)
if get_option('python')
  install_data('_wordpiece_command.py', install_dir: site_dir, install_tag: 'python-runtime')
endif

command = executable(
  'wordpiece',
  ['main.c', command_line_sources],
  dependencies: internal,
  build_by_default: not meson.is_subproject(),
  install: installs_all,
)

# The command prints these itself, so a build for another system has them only with an emulator.
if installs_all and meson.can_run_host_binaries()
  foreach kind, path : {
    'man': [get_option('mandir') / 'man1', 'wordpiece.1'],
    'bash': [get_option('datadir') / 'bash-completion/completions', 'wordpiece.bash'],
    'zsh': [get_option('datadir') / 'zsh/site-functions', '_wordpiece'],
    'fish': [get_option('datadir') / 'fish/vendor_completions.d', 'wordpiece.fish'],
  }
    custom_target(
      output: path[1],
      command: [command, '--generate=' + kind],
      capture: true,
      install: true,
      install_dir: path[0],
    )
  endforeach
endif
