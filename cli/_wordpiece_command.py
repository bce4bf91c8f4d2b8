"""The `wordpiece` command that pip installs. It runs the C command's code in this process.

It lies outside the package, because importing that takes longer than most commands do. Only a run
that meets Parquet or Arrow imports the package, and pyarrow. Nor does it import `re` or `signal`,
which take longer than a short command.
"""

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder


def main() -> int:
    core = PathFinder.find_spec("_core", [os.path.join(os.path.dirname(__file__), "wordpiece")])
    if core is None or core.origin is None:
        sys.exit("wordpiece: the extension is missing; install libwordpiece again")
    loader = ExtensionFileLoader("_command", core.origin)  # A second module in that file.
    command = loader.create_module(ModuleSpec("_command", loader, origin=core.origin))
    status: int = command.run(*map(os.fsencode, sys.argv))
    return status
