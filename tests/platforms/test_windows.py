"""The library on Windows, built by MinGW-w64 and run under Wine."""

import os
import re
import shutil
import subprocess
import tempfile

import pytest

FOLDER = "модель 模型 😀"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def wine(builder):
    """The environment of a Wine that is ours alone."""
    with tempfile.TemporaryDirectory() as prefix, pytest.MonkeyPatch.context() as patch:
        patch.setenv("WINEPREFIX", prefix)
        patch.setenv("WINEDEBUG", "-all,err+all")
        patch.setenv("WINEPATH", windows_path(builder.ROOT / "build-windows/lib"))
        patch.setenv("LC_ALL", "C.UTF-8")
        # By default the server ends with each program, and one that starts just then fails.
        subprocess.run(["wineserver", "--persistent"], check=True)
        try:
            subprocess.run(["wine", "wineboot"], check=True)
            yield dict(os.environ)
        finally:
            subprocess.run(["wineserver", "--kill"], check=False)


@pytest.fixture(scope="module")
def built(builder, wine):
    options = ["-Doptimization=1", "-Dwerror=true", "-Dtests=enabled"]
    return builder.cross_build("windows", builder.ROOT / "platforms/windows.ini", *options)


@pytest.fixture(scope="module")
def program(built):
    """It is linked with the DLL."""
    return ["wine", built / "tests/print_encodings.exe"]


def make_model(builder, folder):
    folder.mkdir(parents=True)
    shutil.copy(builder.ROOT / "vocab/bert-base-cased.txt", folder / "vocab.txt")
    (folder / "tokenizer_config.json").write_bytes(b'{\r\n"do_lower_case": true\r\n}\r\n')
    return folder


def test_ids_and_offsets(program, assert_as_on_glibc, vocabulary):
    assert_as_on_glibc(vocabulary, program)


def test_the_c_tests(builder, built):
    builder.run("meson", "test", "-C", built, "--no-rebuild", "--print-errorlogs")


def test_the_dll_exports_only_the_interface_and_needs_only_windows(builder, built):
    headers = builder.run("x86_64-w64-mingw32-objdump", "-p", built / "lib/libwordpiece-0.dll")
    table = headers.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0]
    linux = ("nm", "-D", "--defined-only", "--just-symbols", "build/lib/libwordpiece.so")
    assert set(re.findall(r"\] (\w+)", table)) == set(builder.run(*linux).split())
    needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)", headers)}
    assert needed == {"advapi32.dll", "kernel32.dll", "msvcrt.dll"}


@pytest.mark.parametrize("ending", ["", "\\", "\\vocab.txt"])
def test_a_path_that_is_not_ascii(builder, program, assert_as_on_glibc, tmp_path, ending):
    folder = make_model(builder, tmp_path / FOLDER)
    same = str(folder) + ending.replace("\\", "/")
    assert_as_on_glibc(windows_path(folder) + ending, program, same_as=same)


@pytest.mark.parametrize("branch", ["main", "other"])
def test_the_hugging_face_cache(builder, wine, program, assert_as_on_glibc, tmp_path, branch):
    model = tmp_path / FOLDER / "models--owner--name"
    folder = make_model(builder, model / "snapshots/abc")
    (model / ".no_exist/abc").mkdir(parents=True)
    (model / ".no_exist/abc/config.json").touch()
    (model / "refs").mkdir()
    (model / "refs" / branch).write_text("abc")
    env = wine | {"HF_HUB_CACHE": windows_path(model.parent)}
    assert_as_on_glibc("owner/name", program, env, same_as=folder)


@pytest.mark.parametrize("name", [FOLDER, "what?"])
def test_a_missing_model_is_named(program, encodings, name):
    (line,) = encodings(name, program)
    assert line.startswith(f"error 5: {name}: no such vocabulary")
