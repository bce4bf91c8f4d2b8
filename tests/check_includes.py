"""Refuses an include that runs against the order of the folders in lib/, or across commands."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def folders_in_order(folder: Path) -> Iterator[Path]:
    """As meson enters them. A folder comes after its parts, which it may use."""
    for name in re.findall(r"^ *subdir\('(\w+)'\)", (folder / "meson.build").read_text(), re.M):
        yield from folders_in_order(folder / name)
    yield folder


def command_of(path: Path, lib: Path) -> str | None:
    stage, *rest = path.relative_to(lib).parts
    return rest[0] if stage == "commands" and len(rest) > 1 else None


def faults(lib: Path) -> Iterator[str]:
    ranks = {folder: rank for rank, folder in enumerate(folders_in_order(lib))}

    def rank_of(path: Path) -> int:
        return next(ranks[folder] for folder in path.parents if folder in ranks)

    for path in sorted(lib.rglob("*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if match := re.match(r'#\s*include "(.*)"', line):
                header = lib / match[1]
                if not header.exists() or ".." in header.parts:
                    yield f"{path}:{number}: name {match[1]} by its path from {lib}/"
                elif command_of(header, lib) not in (None, command_of(path, lib)):
                    yield f"{path}:{number}: {match[1]} is another command's; move it to tasks/"
                elif rank_of(header) > rank_of(path):
                    yield f"{path}:{number}: {match[1]} belongs to a later stage of the pipeline"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
