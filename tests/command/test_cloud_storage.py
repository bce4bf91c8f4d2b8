"""gs:// against a server on loopback. The only gcloud on the PATH is a stand-in."""

import gzip
import json
import os
import random
import re
import signal
import subprocess
import threading
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from bucket_server import CHUNK_UNIT, BucketServer, make_certificate
from globs import MATCHES, TREE

VOCAB = Path(__file__).resolve().parents[2] / "vocab/bert-base-uncased.txt"
RECORDS = "out/train.tf_record"
MANIFEST = "out/train.manifest.json"
REPORT = "out/train.report.jsonl"
CONVERT = ("squad", "--train_file=gs://b/train.json", "--output_dir=gs://b/out")
INHERITED = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "WORDPIECE_PORTABLE", "WORDPIECE_TIER")
ODD_VALUES = [
    *["", "null", "true", "{}", "[]", "[null]", "[" * 999, '""', '"', '"%s%n"', f'"{"é" * 9999}"'],
    *["-1", "-2", "0.5", "1e999", str(2**63 - 1), str(2**64), r'"\u0000"', r'"\u001b\ud800"'],
]


def squad_file(count):
    answers = [{"text": "harbour", "answer_start": 4}]
    qas = [{"id": str(i), "question": f"Where is {i}?", "answers": answers} for i in range(count)]
    paragraph = {"context": "The harbour freezes in January.", "qas": qas}
    return json.dumps({"data": [{"paragraphs": [paragraph]}]}).encode()


TRAIN = squad_file(450)  # Its records fill two units of an upload, and part of a third.


@pytest.fixture(scope="module", autouse=True)
def needs_libcurl(wordpiece_path):
    if b"this build lacks gs://" in wordpiece_path.read_bytes():
        pytest.skip("the command was built without gs://")


@pytest.fixture(scope="module")
def expected(wordpiece, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    wordpiece("squad", "--train_file=-", f"--output_dir={folder}", stdin=TRAIN)
    records = (folder / "train.tf_record").read_bytes()
    assert len(records) // CHUNK_UNIT == 2
    return records


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


over_both = pytest.mark.parametrize("server", ["http", "https"], indirect=True)


@pytest.fixture
def server(request, certificate):
    with BucketServer(certificate if getattr(request, "param", "") == "https" else None) as server:
        server.put("train.json", TRAIN)
        yield server


@pytest.fixture
def other_server():
    with BucketServer() as server:
        yield server


@pytest.fixture
def variables(server, tmp_path):
    """The whole environment, so that no real token, proxy or gcloud can take part."""
    kept = {name: os.environ[name] for name in INHERITED if name in os.environ}
    kept |= {"CURL_CA_BUNDLE": str(server.certificate or ""), "WORDPIECE_RETRY_SECONDS": "2"}
    return kept | {"STORAGE_EMULATOR_HOST": server.url, "PATH": str(tmp_path)}


@pytest.fixture
def run(wordpiece, variables):
    def run(*args, status=0, **more):
        result = wordpiece(*args, status=status, env=dict.fromkeys(os.environ) | variables | more)
        assert b"secret" not in result.stdout + result.stderr  # Tokens and sessions have that word.
        assert b"\x1b" not in result.stderr
        return (result.stderr if status else result.stdout + result.stderr).decode()

    return run


@pytest.fixture
def gcloud(tmp_path):
    """Installs the stand-in, which prints secret-1, then secret-2. Gives its number of runs."""
    log = tmp_path / "runs"
    log.write_text("0")

    def install(action="echo secret-$runs", default="exit 2"):
        (tmp_path / "gcloud").write_text(
            f"#!/bin/sh\nread runs < '{log}'; runs=$((runs + 1)); echo $runs > '{log}'\n"
            f'case "$*" in\n"auth print-access-token") {action};;\n'
            f'"auth application-default print-access-token") {default};;\n*) exit 2;;\nesac\n'
        )
        (tmp_path / "gcloud").chmod(0o755)
        return lambda: int(log.read_text())

    return install


def outputs(server):
    return {name: data for name, data in server.objects.items() if name.startswith("out/")}


@pytest.mark.parametrize(
    "flag", ["--seed=1", "--format=npy", "--num_shards=3", "--compression=gzip"]
)
def test_a_bucket_gets_the_bytes_of_a_local_run(run, server, tmp_path, flag):
    inputs = {"in/vocab.txt": VOCAB.read_bytes(), "in/train.json": squad_file(20)}
    inputs["in/config.json"] = b'{"max_position_embeddings": 512}'
    (tmp_path / "in").mkdir()
    for name, data in inputs.items():
        server.put(name, data)
        (tmp_path / name).write_bytes(data)
    for root in (tmp_path, "gs://b"):
        run(
            "squad",
            f"--vocab_file={root}/in/vocab.txt",
            f"--bert_config_file={root}/in/config.json",
            f"--init_checkpoint={root}/in/bert_model.ckpt",
            f"--train_file={root}/in/train.json",
            f"--predict_file={root}/in/train.json",
            f"--output_dir={root}/out/",
            "--use_tpu=True",
            flag,
        )
    assert outputs(server) == {
        f"out/{path.name}": path.read_bytes().replace(bytes(tmp_path), b"gs://b")
        for path in (tmp_path / "out").iterdir()
    }
    assert [r.name for r in server.seen("last")][-2:] == [MANIFEST, "out/eval.manifest.json"]


@pytest.mark.parametrize(
    "faults",
    [
        {"describe": [503], "read": [500], "begin": [429], "list": [502]},
        {"describe": ["cut"], "list": ["cut"]},
        {"read": ["cut", "cut"]},
        {"read": ["cut", "ignore range"]},
        {"chunk": [503], "query": [504], "last": [503]},
        {"chunk": ["reset"]},
        {"chunk": ["store less", "store nothing"]},
        {"chunk": [410]},
        {"chunk": ["store less", 410]},
        {"last": [None, 410, 410]},
        {"last": [None, "reset"]},
        {"last": [None, "store less", "store nothing"]},
        {"last": ["lose reply"] * 3},
    ],
    ids=str,
)
@over_both
def test_passing_faults_change_nothing(run, server, expected, faults):
    server.faults = {kind: list(planned) for kind, planned in faults.items()}
    run(*CONVERT)
    assert not any(server.faults.values())
    assert server.objects[RECORDS] == expected
    assert "as the manifest says" in run("inspect", "--strict", f"gs://b/{RECORDS}*")


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"read": ["corrupt"]}, "cannot read gs://b/train.json: the download fails its CRC32C"),
        ({"describe": ["garble"]}, "not what Cloud Storage sends"),
        ({"begin": [403]}, "roles/storage.objectUser"),
        ({"begin": ["garble"]}, "did not begin an upload"),
        ({"chunk": [400]}, r"(HTTP 400: As the test \x1B[2J wished.)"),
        ({"chunk": [503] * 99, "query": [503] * 99}, "tries: the request failed (HTTP 503"),
        ({"chunk": ["store nothing"] * 99}, "tries"),
        ({"chunk": ["store less", "forget"]}, "lost track"),
        ({"chunk": ["store less", 410] * 5}, "keeps losing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@over_both
def test_lasting_faults_leave_earlier_output_whole(run, server, faults, message):
    earlier = {RECORDS: b"earlier", REPORT: b""}  # As an interrupted run leaves them.
    for name, data in earlier.items():
        server.put(name, data)
    server.faults = {kind: list(planned) for kind, planned in faults.items()}
    errors = run(*CONVERT, status=1, WORDPIECE_RETRY_SECONDS=1, GOOGLE_OAUTH_ACCESS_TOKEN="secret")
    assert message in errors
    assert outputs(server) == earlier
    assert server.sessions == {}


def damaged(reply, draw):
    """The reply with one of its values replaced, or with its body cut short."""
    status, body, headers = reply
    odd = draw.choice(ODD_VALUES)
    if headers and draw.random() < 0.7:
        lead = draw.choice(["", "bytes=0-", "/", "http://"])
        return status, body, dict.fromkeys(headers, lead + odd)
    values = list(re.finditer(rb'"[^"]*"|\d+|\[.*\]|\{.*?\}', body))
    if not values or draw.random() < 0.2:
        return status, body[: draw.randint(0, max(len(body) - 1, 0))] or odd.encode(), headers
    start, end = draw.choice(values).span()
    return status, body[:start] + odd.encode() + body[end:], headers


@pytest.mark.parametrize(
    ("kind", "fault"),
    [(kind, None) for kind in ("describe", "list", "begin", "chunk", "last")] + [("read", 403)],
)
def test_a_malformed_reply_gives_the_right_records_or_an_error(
    wordpiece_path, variables, server, expected, kind, fault
):
    draw = random.Random(kind)
    variables |= {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
    variables |= {"WORDPIECE_RETRY_SECONDS": "1"}
    command = [wordpiece_path, *CONVERT, "--overwrite"]
    for _ in range(30):
        server.objects = {"train.json": TRAIN}
        server.put(f"{RECORDS}-00000-of-00002", b"stale")
        server.faults = {kind: [fault]}
        server.edits = {kind: lambda reply: damaged(reply, draw)}
        done = subprocess.run(command, env=variables, capture_output=True, timeout=60, check=False)
        assert not server.edits
        if done.returncode == 0:
            assert server.objects[RECORDS] == expected
        else:
            assert done.returncode == 1 and b"gs://b/" in done.stderr, done.stderr
            assert b"\x1b" not in done.stderr and b"secret" not in done.stderr


def test_the_server_would_refuse_a_chunk_of_the_wrong_size(server):
    with closing(HTTPConnection("127.0.0.1", server.server_port)) as connection:
        connection.request("POST", "/upload/storage/v1/b/b/o?name=a")
        with connection.getresponse() as reply:
            session = reply.headers["Location"].removeprefix(server.url)
        connection.request("PUT", session, b"abc", {"Content-Range": "bytes 0-2/*"})
        assert b"no multiple of 256 KiB" in connection.getresponse().read()


def test_a_wrong_checksum_is_refused_and_inspect_sees_the_interruption(run, server, expected):
    run(*CONVERT)
    server.faults = {"last": [None, "corrupt"]}
    assert "CRC32C" in run(*CONVERT, "--seed=2", status=1)
    assert server.objects[RECORDS] == expected
    assert "interrupted" in run("inspect", f"gs://b/{RECORDS}")
    assert "interrupted" in run("inspect", "--strict", f"gs://b/{RECORDS}", status=1)


@pytest.mark.parametrize(
    "faults", [{"last": [None, "corrupt unchecked"]}, {"chunk": ["end early"]}]
)
def test_a_wrong_object_is_removed(run, server, faults):
    server.faults = faults
    assert "was removed" in run(*CONVERT, status=1)
    assert not outputs(server).keys() & {RECORDS, MANIFEST}


def test_an_object_that_changes_while_it_is_read_is_an_error(run, server):
    server.faults = {"read": ["cut", lambda: server.put("train.json", TRAIN[::-1])]}
    assert "replaced or removed" in run(*CONVERT, status=1)


def test_a_table_that_changes_between_any_two_passes_is_an_error(run, server):
    rows = b"text,label\n" + b"a,0\nb,1\n" * 30_000
    command = ("classify", "--train_file=gs://b/t.csv", "--eval_fraction=0.5", "--max_seq_length=4")
    command += ("--output_dir=gs://b/out",)
    server.put("t.csv", rows)
    run(*command)
    downloads = [i for i, request in enumerate(server.requests) if request.kind == "read"]

    def replace_before(download, content, status):
        """A download follows the request that finds its generation."""
        server.objects = {}
        server.put("t.csv", rows)
        server.faults = {"any": [None] * (download - 1) + [lambda: server.put("t.csv", content)]}
        return run(*command, status=status)

    for download in downloads[-2:]:  # Those of the two splits, after the one for the labels.
        assert "t.csv changed while it was read" in replace_before(download, rows[:-2] + b"0\n", 1)
    replace_before(downloads[-1], rows, 0)


def test_a_gzip_encoded_object_is_inflated_here(run, server):
    server.put("vocab.txt", gzip.compress(VOCAB.read_bytes()))
    server.encodings["vocab.txt"] = "gzip"
    server.faults = {"read": ["cut"]}
    run(*CONVERT, "--vocab_file=gs://b/vocab.txt")
    assert json.loads(server.objects[MANIFEST])["vocabulary"]["size"] == 30522


@pytest.mark.parametrize(("pattern", "names"), MATCHES)
def test_folders_and_globs_mean_the_same_as_on_disk(run, server, pattern, names):
    for name in ["d/", *TREE.split()]:
        server.put(name, b"")
    files = json.loads(run("inspect", "--json", f"gs://b/{pattern}"))["files"]
    assert [file["path"] for file in files] == [f"gs://b/{name}" for name in names.split()]


def test_an_empty_folder_and_a_doubtful_glob_are_refused(run, server):
    server.put("d/_SUCCESS", b"")
    assert "has no file to read" in run("inspect", "gs://b/d/", status=1)
    assert "** must follow a slash" in run("inspect", "gs://b/d**.csv", status=2)


def test_a_failed_precondition_quotes_the_service(run, server):
    server.faults = {"begin": [412]}
    errors = run(*CONVERT, status=1)
    assert "or a policy forbids the request (HTTP 412: As the test" in errors


def test_shards_of_an_earlier_run_are_removed(run, server):
    server.put("train.json", squad_file(9))
    run(*CONVERT, "--num_shards=5")
    run(*CONVERT, "--num_shards=2")
    shards = sorted(name for name in server.objects if name.startswith(RECORDS))
    assert shards == [f"{RECORDS}-0000{i}-of-00002" for i in range(2)]


def test_only_objects_that_still_match_are_replaced_and_none_is_downloaded(run, server):
    server.put("train.json", squad_file(9))
    server.put(RECORDS, b"the user's")
    assert f"gs://b/{RECORDS} would be lost" in run(*CONVERT, status=2)
    assert outputs(server) == {RECORDS: b"the user's"}
    run(*CONVERT, "--overwrite")
    server.requests.clear()
    run(*CONVERT)
    assert not [
        each for each in server.requests if each.kind == "read" and "tf_record" in str(each)
    ]
    server.put(RECORDS, server.objects[RECORDS][::-1])
    before = outputs(server)
    assert "has changed since" in run(*CONVERT, status=2)
    cased = ("--predict_file=gs://b/train.json", "--model=bert-base-cased", CONVERT[-1])
    assert "different vocabularies" in run("squad", *cased, status=2)
    assert outputs(server) == before


def test_what_is_missing_is_named(run):
    assert "gs://b/nothing: no such bucket or object" in run("inspect", "gs://b/nothing", status=1)
    assert "no file matches gs://b/x*" in run("inspect", "gs://b/x*", status=1)
    assert "gcloud storage ls" in run(*CONVERT, "--output_dir=gs://other/out", status=1)
    assert "one bucket" in run("inspect", "gs://*/train", status=2)


def test_public_objects_need_no_gcloud(run, server, gcloud):
    runs = gcloud()
    run(*CONVERT)
    assert runs() == 0
    assert not any("Authorization" in request.headers for request in server.requests)


@pytest.mark.parametrize("name", ["CLOUDSDK_AUTH_ACCESS_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN"])
def test_a_token_from_the_environment_is_the_only_one_used(run, server, gcloud, name):
    runs = gcloud()
    server.tokens = {"secret-0", "secret-1"}
    run(*CONVERT, **{name: "secret-0\n"})
    assert f"{name} has expired" in run(*CONVERT, status=1, **{name: "secret-old"})
    assert "other than an access token" in run(*CONVERT, status=1, **{name: "secret-0\r\nX: y"})
    assert runs() == 0


@over_both
def test_gcloud_runs_again_when_its_token_expires(run, server, gcloud, expected):
    runs = gcloud()
    server.tokens = {"secret-1"}
    server.faults = {"chunk": [lambda: setattr(server, "tokens", {"secret-2"})]}
    run(*CONVERT)
    assert runs() == 2
    assert server.objects[RECORDS] == expected


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (None, "cannot run gcloud"),
        ("echo secret; echo secret >&2; exit 1", "failed"),
        ("true", "other than an access token"),
        ("while :; do echo secret; done", "too much"),
        ("echo secret-wrong", "refused"),
    ],
)
def test_without_credentials_the_message_says_how_to_get_them(run, server, gcloud, action, cause):
    server.tokens = set()
    if action:
        gcloud(action)
    errors = run(*CONVERT, status=1)
    assert cause in errors
    assert "run `gcloud auth login`, or set CLOUDSDK_AUTH_ACCESS_TOKEN" in errors


@over_both
def test_nothing_goes_to_another_host(run, server, other_server, expected):
    server.points_to = other_server.url
    server.tokens = {"secret"}
    settings = {"CLOUDSDK_AUTH_ACCESS_TOKEN": "secret", "http_proxy": other_server.url}
    run(*CONVERT, **settings)
    assert server.objects[RECORDS] == expected
    server.faults = {"read": ["redirect"]}
    assert "redirected" in run(*CONVERT, status=1, **settings)
    disguised = f"{server.url}@127.0.0.1:{other_server.server_port}"
    assert "must look like" in run(*CONVERT, status=2, STORAGE_EMULATOR_HOST=disguised, **settings)
    assert other_server.requests == []


def test_a_manifest_leads_to_no_other_bucket(run, server, tmp_path):
    vocab, questions = "--vocab_file=gs://b/vocab.txt", f"--predict_file={tmp_path}/dev.json"
    server.put("vocab.txt", VOCAB.read_bytes())
    (tmp_path / "dev.json").write_bytes(squad_file(1))
    logits = {"unique_id": 10**9, "start_logits": [0] * 384, "end_logits": [0] * 384}
    (tmp_path / "logits").write_text(json.dumps(logits))

    def readers(folder):
        run("squad", vocab, questions, f"--output_dir={folder}")
        files = (f"--logits={tmp_path}/logits", f"--manifest={folder}/eval.manifest.json")
        yield "inspect", "--show=1", f"{folder}/eval.tf_record"
        yield "answers", questions, *files, f"--output_dir={tmp_path}"

    for command in readers(tmp_path):
        server.requests.clear()
        assert f"if you trust it, give {vocab}" in run(*command, status=1)
        assert server.requests == []
        run(*command, vocab)
    for command in readers("gs://b/out"):
        run(*command)
    manifest = server.objects["out/eval.manifest.json"]
    server.put("out/eval.manifest.json", manifest.replace(b"gs://b/", b"gs://b2/"))
    assert "if you trust it" in run(*command, status=1)


def test_an_emulator_that_may_be_elsewhere_gets_no_token(run, server, gcloud):
    runs = gcloud()
    server.tokens = {"secret"}
    host = f"127.1:{server.server_port}"  # Still this server, in a spelling that is not trusted.
    errors = run(*CONVERT, status=1, STORAGE_EMULATOR_HOST=host, GOOGLE_OAUTH_ACCESS_TOKEN="secret")
    assert "only if it is this machine" in errors
    assert "Authorization" not in server.requests[0].headers
    assert runs() == 0


@pytest.mark.parametrize("fault", ["stall", 503])
def test_ctrl_c_ends_a_wait(wordpiece_path, variables, server, fault):
    reached = threading.Event()
    server.faults = {"chunk": [lambda: reached.set() or fault], "query": [503] * 99}
    del variables["WORDPIECE_RETRY_SECONDS"]
    with subprocess.Popen([wordpiece_path, *CONVERT], env=variables) as process:
        assert reached.wait(20)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT
    assert outputs(server) == {}
    assert server.sessions == {}


@pytest.mark.skipif("WORDPIECE_SANITIZER" in os.environ, reason="a sanitizer's memory would count")
def test_memory_does_not_grow_with_an_upload(wordpiece_path, variables, server):
    def peak_and_size(rows):
        server.put("rows.csv", b"text,label\n" + b"some words,0\nsome words,1\n" * (rows // 2))
        peaks = []

        def measure():
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks.append(int(status.split("VmHWM:")[1].split()[0]) * 1024)

        server.faults = {"last": [measure]}
        flags = ["--train_file=gs://b/rows.csv", "--output_dir=gs://b/out", "--threads=2"]
        with subprocess.Popen([wordpiece_path, "classify", *flags], env=variables) as process:
            assert process.wait(60) == 0
        return peaks[0], max(session.size for session in server.sessions.values())

    server.keeps_data = False
    small_peak, _ = peak_and_size(40_000)
    large_peak, large_size = peak_and_size(400_000)
    assert large_size > 200e6
    assert large_peak < small_peak + 8e6


def test_default_credentials_come_after_gclouds_own_and_are_renewed(run, server, gcloud):
    runs = gcloud("exit 1", default="echo secret-$runs")
    server.tokens = {"secret-2"}
    server.faults = {"chunk": [lambda: setattr(server, "tokens", {"secret-3"})]}
    run(*CONVERT)
    assert runs() == 3


def test_gclouds_own_errors_are_shown_without_tokens(run, server, gcloud):
    server.tokens = set()
    gcloud(
        "printf 'WARNING: old\\nERROR: No active\\n  account.\\n' >&2; exit 1",
        default=f"echo 'Bad grant: ya29.secret, \"1//secret\" {'secret' * 7}' >&2; exit 1",
    )
    errors = run(*CONVERT, status=1)
    assert "print-access-token`: it failed: ERROR: No active account.; " in errors
    assert errors.endswith("Bad grant: [hidden] [hidden] [hidden]\n")


@pytest.mark.parametrize("server", ["https"], indirect=True)
def test_a_certificate_is_trusted_only_if_a_variable_names_it(run, server, certificate, tmp_path):
    assert "certificate" in run(*CONVERT, status=1, CURL_CA_BUNDLE=None)
    stranger = make_certificate(tmp_path)
    errors = run(*CONVERT, status=1, CURL_CA_BUNDLE=stranger, SSL_CERT_FILE=certificate)
    assert "certificate" in errors
    assert server.requests == []
    run(*CONVERT, CURL_CA_BUNDLE=None, SSL_CERT_FILE=certificate)


@pytest.mark.parametrize("permission", ["get", "list", "create", "delete"])
def test_a_missing_permission_shows_before_the_input_is_read(run, server, tmp_path, permission):
    server.put("out/eval.tf_record", b"earlier")
    server.permissions.remove(permission)
    (tmp_path / "bad.json").write_text('{"data": [}')
    files = [f"--{split}_file={tmp_path}/bad.json" for split in ("train", "predict")]
    errors = run(
        "squad", *files, "--output_dir=gs://b/out", status=1, GOOGLE_OAUTH_ACCESS_TOKEN="secret"
    )
    assert f"storage.objects.{permission} access" in errors
    assert outputs(server) == {"out/eval.tf_record": b"earlier"}


def test_a_first_run_need_not_be_allowed_to_delete(run, server, expected):
    server.permissions.remove("delete")
    run(*CONVERT)
    assert server.objects[RECORDS] == expected


@pytest.mark.parametrize("has_account", [True, False])
def test_a_model_folder_needs_no_permission_to_list(run, server, gcloud, has_account):
    runs = gcloud() if has_account else gcloud("exit 1")
    server.put("model/vocab.txt", b"[PAD]\n[UNK]\n[CLS]\n[SEP]\nhi\nHi\n")
    server.put("model/tokenizer_config.json", b'{"do_lower_case": true}')
    server.put("text", b"Hi\n")
    encode = ("encode", "--quiet", "--vocab_file=gs://b/model", "gs://b/text")
    server.permissions = {"get"}
    assert run(*encode) == "2 4 3\n"
    assert runs() == (1 if has_account else 2)
    server.permissions = set()
    assert ("permission denied" if has_account else "without credentials") in run(*encode, status=1)


def test_a_refused_file_is_not_taken_for_a_missing_one_where_the_bucket_tells(run, server, gcloud):
    server.put("model/vocab.txt", VOCAB.read_bytes())
    server.faults = {"describe": [None, None, None, 403]}
    errors = run(
        *CONVERT, "--vocab_file=gs://b/model", status=1, GOOGLE_OAUTH_ACCESS_TOKEN="secret"
    )
    assert "permission denied" in errors and "gs://b/model/" in errors


def test_a_requester_pays_bucket_gets_the_billing_project(run, server, expected):
    server.payer = "example.com:mine"
    server.put(f"{RECORDS}-00000-of-00002", b"stale")
    assert "--billing_project" in run(*CONVERT, status=1)
    run(*CONVERT, "--overwrite", f"--billing_project={server.payer}")
    assert records_in(outputs(server)) == {RECORDS: expected}


def test_a_missing_bucket_name_is_called_so(run):
    for path in ("gs://", "gs:///out"):
        assert "names no bucket" in run(*CONVERT, f"--output_dir={path}", status=2)


def records_in(files):
    return {name: data for name, data in files.items() if ".tf_record" in name}


def test_a_lost_upload_without_a_copy_says_what_the_bucket_holds(run, server, tmp_path):
    server.put(f"{RECORDS}-00000-of-00002", b"earlier")
    server.faults = {"last": [None, 410]}
    errors = run(*CONVERT, "--overwrite", status=1, TMPDIR=tmp_path / "missing")
    assert "train has no manifest, and 0 of 1 new record files" in errors
    assert "lost the upload" in errors
    assert records_in(outputs(server)) == {f"{RECORDS}-00000-of-00002": b"earlier"}


def test_a_lost_upload_of_several_chunks_starts_again(run, server, tmp_path):
    flags = ("squad", "--train_file=gs://b/train.json", "--max_seq_length=6400")
    run(*flags, f"--output_dir={tmp_path}")
    server.faults = {"chunk": [None, 410, "store less"], "last": [None, 410]}
    run(*flags, "--output_dir=gs://b/out")
    assert not any(server.faults.values())
    assert server.objects[RECORDS] == (tmp_path / "train.tf_record").read_bytes()
    assert len(server.objects[RECORDS]) > 33 * CHUNK_UNIT


def test_a_lost_array_is_sent_again(run, server):
    run(*CONVERT, "--format=npy")
    whole = outputs(server)
    assert max(map(len, whole.values())) > CHUNK_UNIT
    server.faults = {"last": [None, *[410, None] * 3]}
    run(*CONVERT, "--format=npy")
    assert outputs(server) == whole


class Runs:
    """Starts conversions over the same earlier output."""

    def __init__(self, program, variables, server):
        self.program, self.server = program, server
        self.variables = variables | {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
        self.variables |= {"WORDPIECE_RETRY_SECONDS": "1", "GOOGLE_OAUTH_ACCESS_TOKEN": "secret"}

    def start(self, flags):
        line = [self.program, *CONVERT, "--threads=1", "--quiet", *flags.split()]
        done = subprocess.run(line, env=self.variables, capture_output=True, timeout=60)
        assert done.returncode in (0, 1) and b"secret" not in done.stderr, done.stderr
        return done.returncode == 0, done.stderr.decode()

    def restore(self, earlier):
        for name in outputs(self.server):
            del self.server.objects[name]
        for name, data in earlier.items():
            self.server.put(name, data)
        self.server.requests.clear()

    def alone(self, earlier, flags):
        """Gives the output of an undisturbed run, and its number of requests."""
        self.restore(earlier)
        assert self.start(flags)[0]
        return outputs(self.server), len(self.server.requests)


@pytest.fixture
def runs(wordpiece_path, variables, server):
    return Runs(wordpiece_path, variables, server)


@over_both
@pytest.mark.parametrize("fault", [403, 410, 429, 503, "reset"])
def test_each_request_may_fail(runs, server, fault):
    server.put("train.json", squad_file(230))  # The records take two requests.
    # The new run replaces one file of records, and removes another.
    earlier = runs.alone({}, "--seed=1")[0]
    manifest = json.loads(earlier[MANIFEST])
    manifest["files"].append(manifest["files"][0] | {"name": "train.tf_record-00000-of-00001"})
    earlier[f"{RECORDS}-00000-of-00001"] = earlier[RECORDS]
    earlier[MANIFEST] = json.dumps(manifest).encode()
    new, count = runs.alone(earlier, "--seed=2")
    assert len(new[RECORDS]) > CHUNK_UNIT and new[RECORDS] != earlier[RECORDS]
    kinds = [request.kind for request in server.requests]
    for number in range(count):
        runs.restore(earlier)
        server.faults = {"any": [None] * number + [fault]}
        succeeded, errors = runs.start("--seed=2")
        left = outputs(server)
        assert server.faults == {"any": []}
        if fault not in (403, 410) or (fault == 410 and kinds[number] in ("chunk", "last")):
            assert succeeded, errors
        if succeeded:
            assert left == new
            continue
        assert f"HTTP {fault}" in errors and "gs://b/" in errors
        assert left == earlier or (MANIFEST not in left and "has no manifest" in errors)
        assert records_in(left) == records_in(earlier) or left[RECORDS] == new[RECORDS]
        if left != earlier:
            assert runs.alone(left, "--seed=2")[0] == new


@pytest.mark.parametrize("shards", [(2, 2, 2), (2, 1, 2), (None, 2, 1)], ids=str)
def test_a_second_run_may_come_between_any_two_requests(runs, server, shards):
    server.put("train.json", squad_file(12))
    before, first, second = (f"--num_shards={n} --seed={seed}" for seed, n in enumerate(shards))
    earlier = runs.alone({}, before)[0] if shards[0] else {}
    of_second, _ = runs.alone(earlier, second)
    of_first, count = runs.alone(earlier, first)
    winners = set()
    for number in range(count):
        runs.restore(earlier)
        outcomes = []
        server.faults = {"any": [None] * number + [lambda o=outcomes: o.append(runs.start(second))]}
        succeeded, errors = runs.start(first)
        assert outcomes == [(True, "")]
        assert outputs(server) == (of_first if succeeded else of_second)
        assert succeeded or re.search("another run has changed|it was replaced", errors)
        winners.add(succeeded)
    assert winners == {True, False}


def test_train_says_how_far_it_came_and_yields_to_another_run(run, server):
    server.put("text", b"the harbour freezes in the winter\n" * 3)
    train = ("train", "gs://b/text", "--vocab_size=40", "--output_dir=gs://b/out")
    server.faults = {"last": [None, None, 400]}  # The receipt is the first.
    assert "gs://b/out got only 1 of the 3 new files" in run(*train, status=1)
    server.faults = {"last": [lambda: server.put("out/vocab.txt", b"theirs")]}
    assert "gs://b/out/vocab.txt: another run has changed it" in run(*train, status=1)
    assert "gs://b/out/vocab.txt would be lost" in run(*train, status=2)
    assert server.objects["out/vocab.txt"] == b"theirs"
    run(*train, "--overwrite")
    run(*train, "--vocab_size=39")
    assert len(outputs(server)) == 4
    server.put("out/added_tokens.json", b"{}")
    assert "would be loaded" in run(*train, status=2)
