executable('query', 'query.c', dependencies: internal, build_by_default: false)
