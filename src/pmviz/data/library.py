"""The user's own datasets. These cannot be computed again, so nothing may harm them.

Each is a folder of files named by their content, and a manifest that lists them. A change adds
files first and swaps the manifest last, so at every moment the old or the new dataset is whole.
"""

import json
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from pmviz import environment
from pmviz.engine.store.files import replace, replacing
from pmviz.errors import PmvizError

FORMAT_VERSION = 1
MANIFEST = "dataset.json"
UNSTATED = "imported"  # the nature of data whose importer gave none
ABANDONED_SECONDS = 7 * 24 * 3600

Manifest = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    name: str
    folder: Path
    manifest: Manifest

    @property
    def is_own(self) -> bool:
        return self.folder.parent == _root()

    def parts(self, *names: str) -> "Parts":
        listed = self.manifest["parts"]
        return Parts(self.folder, tuple(listed[name]["file"] for name in names if name in listed))


@dataclass(frozen=True)
class Parts:
    """Some files of a dataset, as an input to a study. Their names are their checksums."""

    folder: Path
    files: tuple[str, ...]

    @property
    def key(self) -> str:
        return " ".join(self.files)

    @property
    def is_upload(self) -> bool:
        return environment.visitor.get() is not None and self.folder.parent == _root()

    def load(self) -> list[Path]:
        return [self.folder / file for file in self.files]


NOTHING = Parts(Path(), ())


def _root() -> Path:
    return (environment.visitor.get() or environment.home()) / "datasets"


def folder_for(name: str) -> Path:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise PmvizError(f"{name!r} cannot be a name. Use up to 40 letters, digits, - and _.")
    return _root() / f"dataset-{name}"  # the prefix keeps clear of Windows' reserved names


def read_manifest(folder: Path) -> Manifest:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT_VERSION:
        raise PmvizError(f"A newer pmviz wrote {folder.name}. Upgrade to open it.")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with replacing(folder / MANIFEST) as draft:
        draft.write_bytes(json.dumps(manifest | {"format": FORMAT_VERSION}, indent=1).encode())


def _bring_in(source: Path, target: Path) -> None:
    try:
        replace(source, target)
    except PermissionError:
        # Windows will not replace a file that is open, but one name means one content.
        if not target.exists():
            raise


def entries() -> dict[str, Entry]:
    """The owner's datasets, and the current visitor's."""
    found = {}
    for root in dict.fromkeys([environment.home() / "datasets", _root()]):
        for path in sorted(root.glob(f"dataset-*/{MANIFEST}")):
            name = path.parent.name.removeprefix("dataset-")
            with suppress(FileNotFoundError):  # removed this very moment
                found[name] = Entry(name, path.parent, read_manifest(path.parent))
    return found


def step_aside_from(names: Iterable[str]) -> None:
    """Rename an import whose name a later release took for itself, so that it is not hidden."""
    for name in names:
        if (folder := folder_for(name)).is_dir():
            with suppress(OSError):  # another process was quicker
                folder.rename(folder_for(f"{name}-own"))


def entry(name: str, kind: str | None = None) -> Entry:
    known = {n: e for n, e in entries().items() if kind in (None, e.manifest["kind"])}
    if name.lower() not in known:
        listed = f"Choose from: {', '.join(known)}." if known else "Add one with `pmviz import`."
        raise PmvizError(f"Nothing named {name!r} has been imported as {kind or 'data'}. {listed}")
    return known[name.lower()]


def new_draft() -> Path:
    """A scratch folder on the same disk, from which files can be moved in one step."""
    _root().mkdir(parents=True, exist_ok=True)
    for left in _root().glob("draft-*"):  # by a process that was killed
        with suppress(FileNotFoundError):
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix="draft-", dir=_root()))


@contextmanager
def drafting() -> Iterator[Path]:
    draft = new_draft()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def commit(draft: Path, name: str, combine: Callable[[Entry | None], Manifest]) -> None:
    """Store a draft. Under the lock, `combine` gives the manifest from the entry there now."""
    folder = folder_for(name)
    with FileLock(_root() / f".{name}.lock"):
        existing = entries().get(name)
        if existing and not existing.is_own:
            raise PmvizError(f"{name} is a shared dataset. Choose another name.")
        manifest = combine(existing)
        files = {part["file"] for part in manifest["parts"].values()}
        folder.mkdir(exist_ok=True)
        for file in files:
            if (draft / file).exists():
                _bring_in(draft / file, folder / file)
        write_manifest(folder, manifest)
        for path in folder.iterdir():
            if path.name not in {*files, MANIFEST}:
                with suppress(OSError):  # Windows keeps a file that is open; it goes next time
                    path.unlink()


def remove(name: str) -> None:
    found = entry(name)
    if not found.is_own:
        raise PmvizError(f"{name} is shared, so only the owner of this server can remove it.")
    with FileLock(_root() / f".{found.name}.lock"):
        (found.folder / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(found.folder, ignore_errors=True)
