command = executable(
  'wordpiece',
  files('arguments.c', 'help.c', 'main.c', 'terminal.c'),
  dependencies: internal,
  install: installs_all,
)
