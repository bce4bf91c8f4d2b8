"""A tree of files, and what each pattern finds in it, on disk and in a bucket alike."""

TREE = "d/.a d/.h/a5 d/_t/a6 d/a1 d/a2 d/a[1] d/b/_S d/b/a3 d/b/a3~ d/b/c/a7 d/é?#%+& d2/a8 e/b/a4"
IN_FOLDER = "d/a1 d/a2 d/a[1] d/b/a3 d/b/c/a7 d/é?#%+&"
MATCHES = [
    ("d/*", "d/a1 d/a2 d/a[1] d/é?#%+&"),
    ("d/a[12]", "d/a1 d/a2"),
    ("d/a[1]", "d/a[1]"),
    ("*/b/a?", "d/b/a3 e/b/a4"),
    ("d", IN_FOLDER),
    ("d/", IN_FOLDER),
    ("d/**", IN_FOLDER),
    ("d/_t", "d/_t/a6"),
    ("*/b/", "d/b/a3 d/b/c/a7 e/b/a4"),
    ("d/**/a?", "d/_t/a6 d/a1 d/a2 d/b/a3 d/b/c/a7"),
    ("d/**[17]", "d/a1 d/b/c/a7"),
    ("**/b/**/**/a?", "d/b/a3 d/b/c/a7 e/b/a4"),
    ("**/.h/*", "d/.h/a5"),
]
