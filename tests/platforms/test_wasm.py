"""The library and the JavaScript module in WebAssembly, under Node.js and in Chromium."""

import contextlib
import functools
import gzip
import http.server
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def module(builder):
    return builder.wasm()


def test_ids_and_offsets_with_built_in_vocabularies(builder, assert_as_on_glibc, vocabulary):
    program = "tests/print_encodings"
    options = ["-Dwerror=true", "-Dtests=disabled"]
    cross_file = builder.ROOT / "platforms/wasm.ini"
    built = builder.cross_build("wasi", cross_file, *options, targets=[program])
    # Node's WASI fails on a pipe that is not ready, so the program gets files.
    line = 'cat >"$1.in" && node "$0" "$1" <"$1.in" >"$1.out" && cat "$1.out"'
    assert_as_on_glibc(vocabulary, ["sh", "-c", line, HERE / "run_wasi.mjs", built / program])


def test_ids_and_offsets_from_javascript(builder, module, assert_as_on_glibc, vocabulary):
    path = builder.ROOT / "vocab" / f"{vocabulary}.txt"
    assert_as_on_glibc(path, ["node", HERE / "print_encodings.mjs"])


def test_the_modules_interface(builder, module):
    assert "# pass 9\n" in builder.run("node", "--test-reporter=tap", HERE / "module.test.mjs")


def test_the_module_is_small(module):
    files = [module / "wordpiece.wasm", module / "wordpiece.mjs"]
    assert sum(len(gzip.compress(path.read_bytes())) for path in files) < 250_000


def test_the_types_catch_a_mistake(builder, module, tmp_path):
    shutil.copytree(module, tmp_path, dirs_exist_ok=True)
    (tmp_path / "use.mts").write_text(
        'import { Tokenizer } from "./wordpiece.mjs";\n'
        'const tokenizer = await Tokenizer.load("", { dialect: "bert" });\n'
        'const ids: Int32Array = tokenizer.encode("a", { maxLength: 8 }).ids;\n'
        "// @ts-expect-error\n"
        "tokenizer.encode(ids);\n"
    )
    flags = ["--strict", "--noEmit", "--target", "es2022", "--module", "node16"]
    builder.run("tsc", *flags, "use.mts", cwd=tmp_path)


@contextlib.contextmanager
def served(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_page_shows_tokens_as_one_types(builder, module):
    with served(builder.ROOT) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}/examples/browser/")
        expect(page.get_by_role("status")).to_have_text("11 tokens", timeout=60_000)
        page.get_by_role("textbox").fill("")
        page.keyboard.type("😀 Héllos <b>")
        rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    assert rows == [
        ["[CLS]", "101", "0", "0", ""],
        ["[UNK]", "100", "0", "2", "😀"],
        ["hello", "7592", "3", "8", "Héllo"],
        ["##s", "2015", "8", "9", "s"],
        ["<", "1026", "10", "11", "<"],
        ["b", "1038", "11", "12", "b"],
        [">", "1028", "12", "13", ">"],
        ["[SEP]", "102", "0", "0", ""],
    ]
