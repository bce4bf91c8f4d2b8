subdir('squad')
subdir('classify')
subdir('nq')
