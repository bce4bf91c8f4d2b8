"""A strict, small Cloud Storage on loopback, which commits the faults that a test asks for."""

import base64
import functools
import itertools
import json
import re
import socket
import ssl
import struct
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from framing import crc32c

CHUNK_UNIT = 256 * 1024
PAGE_SIZE = 2
PERMISSIONS = {
    "describe": "get",
    "read": "get",
    "list": "list",
    "remove": "delete",
    "begin": "create",
}
ROUTE = re.compile(r"(/download|/upload)?/storage/v1/b/([^/]+)/o(?:/([^/]+))?")


@functools.lru_cache(maxsize=64)
def checksum(data):
    return base64.b64encode(crc32c(data).to_bytes(4, "big")).decode()


def make_certificate(folder):
    """Gives a file with a new key, and its certificate for 127.0.0.1."""
    path = folder / "loopback.pem"
    line = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    line += " -subj /CN=loopback -addext subjectAltName=IP:127.0.0.1 -keyout - -out -"
    path.write_bytes(subprocess.run(line.split(), capture_output=True, check=True).stdout)
    return path


@dataclass
class Session:
    name: str
    replaces: str | None = None  # The generation that the object must have.
    data: bytearray = field(default_factory=bytearray)
    size: int = 0
    result: dict | None = None


@dataclass
class Request:
    kind: str  # describe, read, list, remove, begin, chunk, last, query or abandon.
    name: str
    headers: dict


class BucketServer(ThreadingHTTPServer):
    """Holds the bucket "b". `faults[kind]` lists what the next requests of that kind meet: an HTTP
    status, a name that a handler knows, a function to call first, or None for nothing.
    `faults["any"]` does so for requests of all kinds. With a certificate it speaks TLS."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        self.certificate = certificate
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.lock = threading.Lock()  # Makes a precondition and its write one step.
        self.numbers = itertools.count(2**60)
        self.permissions = set(PERMISSIONS.values())
        self.payer = None  # The project that requests must name.
        self.objects, self.generations, self.encodings = {}, {}, {}
        self.sessions, self.faults, self.requests = {}, {}, []
        self.edits = {}  # By kind: what changes the next (status, body, headers) that is sent.
        self.tokens = None  # Those that it accepts. With None it is public.
        self.points_to = self.url  # The host in its Location headers.
        self.keeps_data = True  # Otherwise it only counts, and believes the checksum.
        self.released = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""

    def put(self, name, data):
        self.objects[name] = data
        self.generations[name] = next(self.numbers)

    def meets(self, name, generation):
        return generation in (None, str(self.generations[name] if name in self.objects else 0))

    def resource(self, name):
        return {
            "name": name,
            "size": str(len(self.objects[name])),
            "generation": str(self.generations[name]),
            "crc32c": checksum(self.objects[name]),
            **({"contentEncoding": self.encodings[name]} if name in self.encodings else {}),
        }

    def seen(self, *kinds):
        return [request for request in self.requests if request.kind in kinds]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        if edit := self.server.edits.pop(self.kind, None):
            status, body, headers = edit((status, body, headers))
        self.answer = status, body, headers

    def send_answer(self):
        status, body, headers = self.answer
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.fault == "cut" else body)
        self.close_connection = self.fault == "cut"

    def refuse(self, status, message):
        self.reply(status, {"error": {"code": status, "message": message}})

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True

    def classify(self, api):
        if self.command == "PUT":
            span, total = self.headers["Content-Range"].removeprefix("bytes ").split("/")
            return "last" if total != "*" else "query" if span == "*" else "chunk"
        if self.command == "GET":
            return "read" if api else "describe" if self.name else "list"
        return "begin" if self.command == "POST" else "abandon" if api else "remove"

    def serve(self):
        server, url = self.server, urlsplit(self.path)
        route = ROUTE.fullmatch(url.path)
        api, bucket, name = route.groups() if route else (None, None, None)
        self.query = dict(parse_qsl(url.query))
        self.session = server.sessions.get(self.query.get("upload_id"))
        self.name = self.session.name if self.session else unquote(name or "")
        self.kind = kind = self.classify(api)
        self.answer = None
        server.requests.append(Request(kind, self.name, dict(self.headers)))
        planned = server.faults.get(kind) or server.faults.get("any")
        self.fault = planned.pop(0) if planned else None
        if callable(self.fault):
            self.fault = self.fault()
        length = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(length // 2 if self.fault == "reset" else length)
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")

        if self.fault == "stall":
            server.released.wait()
        elif self.fault == "redirect":
            self.reply(302, Location=server.points_to + self.path)
        elif self.fault == "garble":
            self.reply(200, f"<p>{token}".encode())
        elif self.fault == "reset" and self.command != "PUT":
            self.reset()
        elif isinstance(self.fault, int):
            if self.fault == 410 and self.session:
                del server.sessions[self.query["upload_id"]]
            self.refuse(self.fault, "As the test \x1b[2J wished.")
        elif server.tokens is not None and token not in server.tokens and kind != "abandon":
            self.refuse(401, f"Invalid credentials: {token}")
        elif bucket != "b":
            self.refuse(404, "The specified bucket does not exist.")
        else:
            with server.lock:
                self.serve_bucket()
        if self.answer:  # Outside the lock: a client may upload before it reads on in a download.
            self.send_answer()

    def serve_bucket(self):
        server, kind = self.server, self.kind
        is_missing = kind in ("describe", "read", "remove") and self.name not in server.objects
        needs = {PERMISSIONS[kind]} if kind in PERMISSIONS else set()
        needs |= {"list"} if is_missing else set()
        if server.payer not in (None, self.query.get("userProject")):
            self.refuse(400, "Bucket is a requester pays bucket but no user project provided.")
        elif lacking := needs - server.permissions:
            self.refuse(403, f"The caller does not have storage.objects.{min(lacking)} access.")
        elif is_missing or (kind not in PERMISSIONS and not self.session):
            self.refuse(404, "No such object.")
        elif kind in PERMISSIONS and not server.meets(
            self.query.get("name", self.name), self.query.get("ifGenerationMatch")
        ):
            self.refuse(412, "The precondition failed.")
        else:
            getattr(self, "upload" if self.command == "PUT" else kind)()

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def describe(self):
        self.reply(200, self.server.resource(self.name))

    def read(self):
        data = self.server.objects[self.name]
        if self.query["generation"] != str(self.server.generations[self.name]):
            return self.refuse(404, "No such generation.")
        if "gzip" not in self.headers.get("Accept-Encoding", ""):
            return self.refuse(400, "This would be transcoded.")
        if self.fault == "corrupt":
            data = data.replace(b"a", b"e", 1)
        if "Range" not in self.headers or self.fault == "ignore range":
            return self.reply(200, data)
        return self.reply(206, data[int(self.headers["Range"].removeprefix("bytes=")[:-1]) :])

    def list(self):
        prefix, start = self.query.get("prefix", ""), int(self.query.get("pageToken", "+0")[1:])
        names = sorted(name for name in self.server.objects if name.startswith(prefix))
        names, more = names[start : start + PAGE_SIZE], len(names) > start + PAGE_SIZE
        if "delimiter" in self.query:
            names = [name for name in names if "/" not in name[len(prefix) :]]
        items = [{"name": name, "generation": str(self.server.generations[name])} for name in names]
        page = {"items": items} if items else {}
        self.reply(200, page | ({"nextPageToken": f"+{start + PAGE_SIZE}"} if more else {}))

    def remove(self):
        del self.server.objects[self.name]
        self.reply(204)

    def begin(self):
        number = f"secret-session-{next(self.server.numbers)}"
        self.server.sessions[number] = Session(
            self.query["name"], self.query.get("ifGenerationMatch")
        )
        self.reply(200, Location=f"{self.server.points_to}{self.path}&upload_id={number}")

    def abandon(self):
        del self.server.sessions[self.query["upload_id"]]
        self.reply(499)

    def upload(self):
        session = self.session
        if session.result:
            return self.reply(200, session.result)
        span, total = self.headers["Content-Range"].removeprefix("bytes ").split("/")
        if span != "*":
            first, last = map(int, span.split("-"))
            if first > session.size or last + 1 - first != int(self.headers["Content-Length"]):
                return self.refuse(400, "The range is wrong.")
            if total == "*" and (last + 1 - first) % CHUNK_UNIT:
                return self.refuse(400, "The chunk is no multiple of 256 KiB.")
            self.store(self.body[session.size - first :])
        if self.fault == "reset":
            return self.reset()
        if self.fault == "forget":
            session.size = 0
        if total == str(session.size) or self.fault == "end early":
            return self.complete()
        return self.reply(308, **({"Range": f"bytes=0-{session.size - 1}"} if session.size else {}))

    def store(self, data):
        data = {"store less": data[:1000], "store nothing": b""}.get(self.fault, data)
        if self.fault in ("corrupt", "corrupt unchecked"):
            data = bytes([data[0] ^ 1]) + data[1:]
        self.session.size += len(data)
        if self.server.keeps_data:
            self.session.data += data

    def complete(self):
        server, session = self.server, self.session
        claimed = self.headers.get("X-Goog-Hash", "").removeprefix("crc32c=")
        found = checksum(bytes(session.data)) if server.keeps_data else claimed
        if found != claimed and self.fault not in ("corrupt unchecked", "end early"):
            return self.refuse(400, "Provided CRC32C doesn't match calculated CRC32C.")
        if not server.meets(session.name, session.replaces):
            return self.refuse(412, "The precondition failed.")
        server.put(session.name, bytes(session.data))
        generation = str(server.generations[session.name])
        session.result = {"size": str(session.size), "crc32c": found, "generation": generation}
        return self.reset() if self.fault == "lose reply" else self.reply(200, session.result)
