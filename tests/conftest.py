"""Fixtures for every suite. $WORDPIECE names the command under test."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SANITIZER_STATUS = 99  # Their default is 1, which would pass for an expected error.

# A background job starts with SIGINT ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def wordpiece_path():
    path = Path(os.environ.get("WORDPIECE", ROOT / "build/cli/wordpiece")).resolve()
    assert path.is_file(), f"{path} is not built"
    return path


@pytest.fixture(scope="session")
def wordpiece(wordpiece_path):
    """Runs the command and checks its exit status. `env` adds variables; None removes one."""

    def run(*args, stdin=b"", status=0, env=None, cwd=None):
        variables = {**os.environ, **(env or {})}
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
            variables[name] = f"exitcode={SANITIZER_STATUS}:{variables.get(name, '')}"
        result = subprocess.run(
            [wordpiece_path, *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={name: str(value) for name, value in variables.items() if value is not None},
            cwd=cwd,
            timeout=300,
            check=False,
        )
        assert result.returncode == status, result.stderr.decode(errors="replace")
        return result

    return run


@pytest.fixture(scope="session")
def interruptible():
    """Flags for a command that gets a signal while it waits for a pipe.

    ThreadSanitizer holds a handler back while its thread waits for a mutex, as all but one do then.
    """
    return ["--threads=1"] if os.environ.get("WORDPIECE_SANITIZER") == "thread" else []
