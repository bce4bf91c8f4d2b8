convert_sources += files(
  'command.c',
  'documents.c',
  'draw.c',
  'groups.c',
  'make.c',
  'pack.c',
  'paths.c',
  'recipe.c',
)
