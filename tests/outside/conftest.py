import os
import socket

import pytest

# Otherwise transformers 4 imports TensorFlow too, and refuses the Keras 3 that comes with it.
os.environ["USE_TF"] = "0"

# No library reports on its use. Some read these when they are imported.
os.environ |= {
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGSMITH_TRACING": "false",
    "ORT_DISABLE_TELEMETRY": "1",
}

# The fixtures do their own imports, since some environments that run this folder lack Google's.


@pytest.fixture(scope="module")
def endpoint():
    """An emulator of Cloud Storage on loopback, with the empty bucket "bert"."""
    from gcp_storage_emulator.server import create_server

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = create_server("127.0.0.1", port, in_memory=True, default_bucket="bert")
    server.start()
    yield f"http://127.0.0.1:{port}"
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch):
    """That bucket in Google's client. The command finds it through the environment."""
    from google.auth.credentials import AnonymousCredentials
    from google.cloud import storage

    for name in list(os.environ):
        if name.lower().endswith(("_proxy", "_access_token")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", endpoint)
    monkeypatch.setenv("DISABLE_GCS_PYTHON_CLIENT_OTEL_BUCKET_METADATA", "true")
    return storage.Client("project", AnonymousCredentials()).bucket("bert")
