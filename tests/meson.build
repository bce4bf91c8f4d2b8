cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))

if cmocka.found()
  subdir('unit')
endif
