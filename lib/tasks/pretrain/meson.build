convert_sources += files(
  'documents.c',
  'draw.c',
  'groups.c',
  'make.c',
  'pack.c',
  'recipe.c',
  'source.c',
  'task.c',
)
