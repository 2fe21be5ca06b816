"""Packs of pinned files, fetched from their public addresses or a mirror, and kept if verified."""

import hashlib
import io
import logging
import shutil
import tomllib
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote, urlsplit

from filelock import FileLock

from pmviz import environment, progress
from pmviz.errors import PackUnavailableError, one_of

TIMEOUTS = (5, 20)  # seconds to connect, and between bytes
REMEDY = "Connect to the internet, or set PMVIZ_MIRROR to a folder made by `pmviz fetch --to`."


@dataclass(frozen=True)
class PackFile:
    name: str
    bytes: int
    sha256: str
    url: str
    member: str = ""  # where the address is a zip file, the file's path in it


@dataclass(frozen=True)
class Pack:
    """Pinned files that are fetched together, or the few of them that a study reads."""

    is_upload: ClassVar[bool] = False
    name: str
    files: tuple[PackFile, ...]

    def only(self, *patterns: str) -> "Pack":
        """The files whose names match, so that the others are neither fetched nor in a key."""
        kept = [file for file in self.files if any(fnmatchcase(file.name, p) for p in patterns)]
        return Pack(self.name, tuple(kept))

    def load(self) -> Path:
        return fetch(self)

    @property
    def key(self) -> str:
        return hashlib.sha256("".join(file.sha256 for file in self.files).encode()).hexdigest()

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.files)

    @property
    def size(self) -> str:
        return f"{self.bytes / 1e6:.0f} MB" if self.bytes >= 1e6 else "under 1 MB"

    @property
    def folder(self) -> Path:
        return environment.home() / "packs" / self.name

    @property
    def downloaded(self) -> bool:
        """A quick look for display. Checksums are verified whenever the files are read."""
        paths = {self.folder / file.name: file.bytes for file in self.files}
        return all(path.is_file() and path.stat().st_size == size for path, size in paths.items())


@cache
def every() -> dict[str, Pack]:
    """The packs of data/packs.toml, by name."""
    listed = tomllib.loads((environment.SHIPPED_DATA / "packs.toml").read_text(encoding="utf-8"))
    return {name: Pack(name, tuple(PackFile(**f) for f in files)) for name, files in listed.items()}


def named(name: str) -> Pack:
    """The pack that a user means, whatever their spelling."""
    return every()[one_of(name, every(), "pack")]


def fetch(pack: Pack, folder: Path | None = None) -> Path:
    """The folder of the pack's files, after fetching any that are missing or damaged."""
    folder = folder or pack.folder
    folder.mkdir(parents=True, exist_ok=True)
    done = 0
    with FileLock(folder.parent / f".{pack.name}.lock"):
        for file in pack.files:
            if not _is_intact(file, folder):
                text = f"Fetching the {pack.name} pack ({pack.size})"
                progress.report(text, done / pack.bytes)
                _retrieve(pack, file, folder)
            done += file.bytes
    return folder


def fetch_named(name: str) -> None:
    """What a job calls."""
    fetch(named(name))


def obstacle(*packs: Pack) -> str | None:
    """Why the packs cannot be had, when that is known without trying."""
    mirror, missing = environment.mirror(), [pack for pack in packs if not pack.downloaded]
    if not missing or not environment.offline() or (mirror and not _is_url(mirror)):
        return None
    return _offline_message(*missing)


def _offline_message(*packs: Pack) -> str:
    wanted: dict[str, set[PackFile]] = {}
    for pack in packs:
        wanted.setdefault(pack.name, set()).update(pack.files)
    sizes = sorted(
        f"the {n} pack ({Pack(n, tuple(files)).size} of it)" for n, files in wanted.items()
    )
    return (
        f"This needs {' and '.join(sizes)}, and PMVIZ_OFFLINE forbids downloads. Unset that, or "
        "set PMVIZ_MIRROR to a folder made by `pmviz fetch --to`."
    )


def _is_url(address: str) -> bool:
    return urlsplit(address).scheme in ("http", "https")


def _is_intact(file: PackFile, folder: Path) -> bool:
    import pooch

    path = folder / file.name
    return path.is_file() and pooch.file_hash(str(path)) == file.sha256


def _address(pack: Pack, file: PackFile, folder: Path) -> str:
    if folder != pack.folder and _is_intact(file, pack.folder):
        return str(pack.folder / file.name)
    mirror = environment.mirror()
    if mirror is None:
        return file.url
    if _is_url(mirror):
        return f"{mirror.rstrip('/')}/{pack.name}/{quote(file.name)}"
    return str(Path(mirror).expanduser() / pack.name / file.name)


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(source, target)


def _from_zip(download: Callable[..., None], member: str, url: str, target: str, _: object) -> None:
    content = io.BytesIO()
    download(url, content, None)
    with zipfile.ZipFile(content) as archive:
        Path(target).write_bytes(archive.read(member))


def _retrieve(pack: Pack, file: PackFile, folder: Path) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    address = _address(pack, file, folder)
    if _is_url(address) and environment.offline():
        raise PackUnavailableError(_offline_message(pack))
    downloader = pooch.HTTPDownloader(timeout=TIMEOUTS) if _is_url(address) else _copy
    if file.member and address == file.url:
        downloader = partial(_from_zip, downloader, file.member)
    try:
        pooch.retrieve(address, file.sha256, file.name, folder, downloader=downloader)
        return
    except requests.HTTPError as error:
        cause = f"the server answered {str(error).partition(' for url')[0]}. Try again later."
    except requests.RequestException:
        cause = f"the connection to {urlsplit(address).hostname} failed or was cut. {REMEDY}"
    except FileNotFoundError:
        cause = f"the folder that PMVIZ_MIRROR names has no {pack.name}/{file.name}."
    except (ValueError, KeyError, zipfile.BadZipFile):
        cause = "its checksum was wrong, so it was discarded. Try again, or use another mirror."
    raise PackUnavailableError(
        f"This needs the {pack.name} pack, but {file.name} could not be fetched: {cause}"
    )
