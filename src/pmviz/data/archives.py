"""A folder of files inside a tar archive, read without unpacking: its names suit no file system."""

import hashlib
import tarfile
from collections.abc import Iterator
from pathlib import Path


def members(archive: Path, folder: str) -> Iterator[bytes]:
    """The content of each file in a folder, which a repository's archive nests under its name."""
    with tarfile.open(archive) as tar:
        for member in tar:
            if f"/{folder}" in f"/{member.name}" and (file := tar.extractfile(member)):
                yield file.read()


def digest(archive: Path, folder: str) -> str:
    """A checksum of the folder's content. GitHub may compress the same commit differently."""
    each = sorted(hashlib.sha256(content).hexdigest() for content in members(archive, folder))
    return hashlib.sha256("".join(each).encode()).hexdigest()
