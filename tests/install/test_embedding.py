"""The installed library from CMake, C++ and Go, and under a program of the first release."""

import math
import os
import shutil
from pathlib import Path

import pytest
from installation import ROOT, STRICT, shell

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "wordpiece"
FIRST_RELEASE = "7a026f8"
CONFIGURE = f"-DCMAKE_PREFIX_PATH=\"$PWD/usr/local;$MORE\" -DCMAKE_CXX_FLAGS='{STRICT} -Wshadow'"


@pytest.mark.parametrize("static", ["OFF", "ON"])
def test_cmake_finds_it_for_the_cpp_header(installed, tmp_path, static):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\n"
        "project(server CXX)\n"
        "find_package(wordpiece 0.1 REQUIRED)\n"
        f'add_executable(server "{ROOT}/tests/install/use_cpp_header.cpp")\n'
        "target_compile_features(server PRIVATE cxx_std_17)\n"
        "target_link_libraries(server PRIVATE wordpiece::wordpiece)\n"
    )
    installed(f"cmake -S {tmp_path} -B {tmp_path} {CONFIGURE} -Dwordpiece_USE_STATIC_LIBS={static}")
    installed(f"cmake --build {tmp_path}")
    version = installed("pkg-config --modversion wordpiece")
    assert shell(f"{tmp_path}/server") == version
    needed = shell(f"readelf --dynamic {tmp_path}/server")
    assert ("libwordpiece" in needed) == (static == "OFF") and "libz" not in needed


def test_go_obeys_the_pointer_rule_of_cgo(installed):
    assert shell("gofmt -l examples/go", cwd=ROOT) == ""
    installed('cd "$ROOT/examples/go" && go vet -composites=false && go build -o "$OLDPWD/ids"')
    assert installed("./ids 'Hello, world!' '' Hi") == (
        "[101 7592 1010 2088 999 102]\n[101 102 0 0 0 0]\n[101 7632 102 0 0 0]\n"
    )


@pytest.mark.skipif(not shutil.which("micromamba"), reason="ONNX Runtime comes through micromamba")
def test_the_embeddings_tell_what_is_alike(installed, tmp_path):
    from huggingface_hub import snapshot_download

    runtime = CACHE / "onnxruntime"
    if not (runtime / "lib/libonnxruntime.so").exists():
        shell(f"micromamba create -y -p {runtime} -c conda-forge 'onnxruntime-cpp=*=*cpu*'")
    model = snapshot_download(
        "Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "onnx/model.onnx"]
    )
    source = "$ROOT/examples/embeddings"
    # conda-forge's ONNX Runtime needs the newer libstdc++ that comes with it.
    linking = f"-DCMAKE_EXE_LINKER_FLAGS='-L{runtime}/lib -Wl,-rpath,{runtime}/lib'"
    installed(f'MORE={runtime}; cmake -S "{source}" -B {tmp_path} {CONFIGURE} {linking}')
    installed(f"cmake --build {tmp_path}")

    def embed(sentences):
        lines = shell(f"{tmp_path}/embeddings {model} 256 {sentences} 2>/dev/null").splitlines()
        return [[float(value) for value in line.split()] for line in lines]

    cat, kitten, stocks = embed("'A cat sleeps.' 'The kitten is napping.' 'Stocks fell on Monday.'")
    assert len(cat) == 384 and math.hypot(*cat) == pytest.approx(1, abs=1e-4)
    assert math.dist(cat, kitten) < 1 < 1.3 < math.dist(cat, stocks)
    assert embed("'A cat sleeps.'") == [pytest.approx(cat, abs=1e-4)]  # Padding changes nothing.


def test_programs_of_the_first_release_run_with_this_library(installed, tmp_path):
    if "commit" not in shell(f"git cat-file -t {FIRST_RELEASE} || true", cwd=ROOT):
        pytest.skip("this clone lacks the first release's commit")
    shell(f"git archive {FIRST_RELEASE} include examples | tar -x -C {tmp_path}", cwd=ROOT)

    def run(name, arguments):
        flags = f"-I{tmp_path}/include -pthread -L$LIB -lwordpiece"
        installed(f"cc {tmp_path}/examples/{name}.c {flags} -o old")
        return installed(f"./old {arguments}")

    assert run("encode_threads", "Hello world") == "101 7592 102\n101 2088 102\n"
    assert run("answer_question", "When 'In 1932.'").startswith('"1932" at bytes 3 to 7')
