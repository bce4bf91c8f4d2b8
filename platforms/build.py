"""Builds for other systems on a Debian machine: `./dev wheel` and `./dev wasm` run this.

The results go to dist/. The checks in tests/platforms use the same functions.
"""

import configparser
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wordpiece"
SOURCES = CACHE / "sources"

# The release of Debian whose source package has the version that each wrap names.
RELEASES = {
    "cmocka": "bookworm",
    "curl": "bookworm",
    "utf8proc": "bookworm",
    "uthash": "bookworm",
    "zlib": "trixie",
}


def run(*command: str | Path, cwd: Path = ROOT, env: Mapping[str, str] | None = None) -> str:
    """Gives a command's output. The programs of this Python's packages come first on the path."""
    folders = [str(Path(sys.executable).parent)]
    if zig := importlib.util.find_spec("ziglang"):
        folders += zig.submodule_search_locations or []
    variables = {
        "PATH": os.pathsep.join([*folders, os.environ["PATH"]]),
        "MESON_PACKAGE_CACHE_DIR": str(SOURCES),
        **(env or {}),
    }
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-6000:]}{done.stderr[-6000:]}")
    return done.stdout


def debian_mirror() -> str:
    """Where this machine's apt gets Debian's packages."""
    listed = ("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    if mirrors := run(*listed).split():
        return mirrors[0]
    raise RuntimeError("apt knows no Debian mirror: run apt-get update, on Debian")


def _cached_source(name: str) -> Path:
    wrap = configparser.ConfigParser()
    wrap.read(ROOT / "subprojects" / f"{name}.wrap")
    # Debian repacks zlib, so the wrap's checksum would not fit. Meson takes a folder instead.
    return SOURCES / wrap["wrap-file"]["directory" if name == "zlib" else "source_filename"]


def fetch_sources() -> None:
    """Fills meson's cache of the wraps' archives from Debian, so that no other host is needed."""
    missing = {name: at for name, at in RELEASES.items() if not _cached_source(name).exists()}
    if not missing:
        return
    SOURCES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SOURCES) as folder:
        work = Path(folder)
        (work / "lists/partial").mkdir(parents=True)
        lines = (f"deb-src {debian_mirror()} {at} main\n" for at in set(missing.values()))
        (work / "sources.list").write_text("".join(lines))
        apt = [
            "apt-get",
            f"-oDir::Etc::SourceList={work}/sources.list",
            "-oDir::Etc::SourceParts=-",
            f"-oDir::State::Lists={work}/lists",
            f"-oDir::Cache={work}",
        ]
        run(*apt, "update")
        for name, release in missing.items():
            run(*apt, "source", "--download-only", "--tar-only", f"{name}/{release}", cwd=work)
            (source,) = work.glob(f"{name}_*.orig.tar.?z")
            if name == "zlib":
                run("tar", "xf", source, cwd=work)
                source = work / _cached_source(name).name
            source.rename(_cached_source(name))


def cross_build(name: str, cross_file: Path, *options: str, targets: Sequence[str] = ()) -> Path:
    """Builds in build-NAME/, with every library from its wrap."""
    fetch_sources()
    folder = ROOT / f"build-{name}"
    if not (folder / "build.ninja").exists():
        wraps = "--force-fallback-for=libutf8proc,uthash,zlib,libcurl,cmocka"
        run("meson", "setup", folder, f"--cross-file={cross_file}", wraps, *options)
    run("ninja", "--quiet", "-k0", "-C", folder, f"-j{os.cpu_count()}", *targets)
    return folder


def wasm() -> Path:
    """The JavaScript module, with its types and its WebAssembly."""
    options = ("-Dvocabularies=", "-Dtests=disabled")
    built = cross_build("wasm", ROOT / "platforms/wasm.ini", *options)
    folder = ROOT / "dist/wasm"
    run("tsc", "--project", "platforms/wasm", "--outDir", folder)
    for path in (built / "platforms/wasm/wordpiece.wasm", ROOT / "platforms/wasm/wordpiece.mjs"):
        shutil.copyfile(path, folder / path.name)
    for path in ROOT.glob("subprojects/utf8proc-*/LICENSE.md"):
        shutil.copyfile(path, folder / "LICENSE-utf8proc.md")
    shutil.copyfile(ROOT / "LICENSE", folder / "LICENSE")
    return folder


def wheel() -> Path:
    """One wheel for every Python from 3.11, and every Linux with glibc 2.28."""
    fetch_sources()
    machine = platform.machine()
    # This turns on no instruction. Without it, Zig refuses the kernels that ask for AVX-512.
    wide_vectors = "-mevex512" if machine == "x86_64" else ""
    variables = {
        # Zig has the headers and symbols of each old glibc. This system adds those of Python.
        "CC": f"zig cc -target {machine}-linux-gnu.2.28 {wide_vectors} -idirafter /usr/include",
        "AR": str(ROOT / "platforms/whole-ar"),
        # GCC's runtime has what __builtin_cpu_supports needs, and Zig's has not.
        "LDFLAGS": "-s " + run("gcc", "-print-libgcc-file-name").strip(),
    }
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
    setup = tools["cibuildwheel"]["config-settings"]["setup-args"]
    settings = [f"-Csetup-args={option}" for option in setup] + ["-Cbuild-dir=build-wheel"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        build = (sys.executable, "-m", "build", "--wheel", "--no-isolation")
        run(*build, f"--outdir={work}", *settings, env=variables)
        # meson-python names the Python that ran it, but the extension keeps to the ABI of 3.11.
        run("wheel", "tags", "--remove", "--python-tag=cp311", *work.glob("*.whl"))
        repair = ("auditwheel", "repair", f"--plat=manylinux_2_28_{machine}", "--only-plat")
        run(*repair, f"--wheel-dir={work}/repaired", *work.glob("*.whl"))
        (made,) = work.glob("repaired/*.whl")
        (ROOT / "dist").mkdir(exist_ok=True)
        return Path(shutil.copy(made, ROOT / "dist"))


if __name__ == "__main__":
    targets = {"wasm": wasm, "wheel": wheel}
    if len(sys.argv) != 2 or sys.argv[1] not in targets:
        sys.exit(f"usage: build.py {' | '.join(targets)}")
    try:
        print(targets[sys.argv[1]]())
    except RuntimeError as error:
        sys.exit(str(error))
