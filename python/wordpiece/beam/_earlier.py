"""What the sink finds in its folder, and whether it may be replaced or joined."""

from __future__ import annotations

import base64
import json
from typing import Any

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

from wordpiece import _core
from wordpiece.beam._command import Manifest

Listed = dict[str, Any]  # An item of a manifest's "files".
_INSIST = "or give --overwrite (overwrite=True)"


def _open(path: str) -> Any:
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def read_manifest(path: str) -> Manifest:
    """Empty if the file is missing, or is not one of ours."""
    if not FileSystems.exists(path):
        return {}
    with _open(path) as file:
        try:
            manifest = json.loads(file.read())
        except ValueError:
            return {}
    is_ours = isinstance(manifest, dict) and manifest.get("format_version") == 1
    return manifest if is_ours and "files" in manifest else {}


def write_manifest(path: str, manifest: Manifest) -> None:
    with FileSystems.create(path, "application/json", CompressionTypes.UNCOMPRESSED) as file:
        file.write(json.dumps(manifest, indent=2).encode() + b"\n")


def _crc32c(path: str) -> int:
    if FileSystems.get_scheme(path) == "gs" and (known := FileSystems.checksum(path)):
        return int.from_bytes(base64.b64decode(known), "big")
    crc = 0
    with _open(path) as file:
        while piece := file.read(1 << 20):
            crc = _core.extend_crc32c(crc, piece)
    return crc


def refuse_to_lose(path: str) -> ValueError:
    return ValueError(
        f"{path} would be lost, and nothing beside it shows that wordpiece wrote it as it is now: "
        f"move it, write elsewhere, {_INSIST}"
    )


def listing_of(path: str, size: int, listed: list[Listed], *, reads: bool) -> list[Listed]:
    """The item of `listed` that the file matches, or none for an empty file. Others are refused."""
    matches = [item for item in listed if item.get("size") == size]
    if matches and reads:
        crc32c = _crc32c(path)
        matches = [item for item in matches if item.get("crc32c") == crc32c]
    if size > 0 and not matches:
        raise refuse_to_lose(path)
    return matches[:1]


def require_agreement(folder: str, manifest: Manifest) -> None:
    """`folder` is empty, or ends in a separator."""
    for split in sorted({"train", "eval", "predict"} - {manifest["split"]}):
        path = f"{folder}{split}.manifest.json"
        other = read_manifest(path)
        if other and (cause := _core.find_disagreement(json.dumps(manifest), json.dumps(other))):
            raise ValueError(
                f"the folder would hold two data sets: {cause}. Remove {path} and its files, "
                f"write elsewhere, {_INSIST}"
            )
