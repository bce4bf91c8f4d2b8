convert_sources += files(
  'doubts.c',
  'label_list.c',
  'labels.c',
  'sources.c',
  'spelling.c',
)
