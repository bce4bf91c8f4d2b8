# A task may include only from those before it. The first two are what the others share.
subdir('labels')
subdir('spans')
subdir('squad')
subdir('nq')
subdir('classify')
subdir('tag')
subdir('pretrain')
subdir('train')
