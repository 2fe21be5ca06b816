"""Zip files, unpacked within a limit."""

import zipfile
from pathlib import Path

from pmviz.data.intake.options import within_limit


def check_size(path: Path, limit: int) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    within_limit(size, limit, f"{path.name} unpacked, in bytes,", "Split it into smaller files.")


def unpack(path: Path, folder: Path, limit: int) -> list[Path]:
    """The files and Zarr stores inside. `zipfile` keeps every member within `folder`."""
    check_size(path, limit)
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
    marks = [mark for name in (".zgroup", "zarr.json") for mark in folder.rglob(name)]
    if marks:
        return [min(marks, key=lambda mark: len(mark.parts)).parent]
    return [file for file in sorted(folder.rglob("*")) if file.is_file() and file.name[0] != "."]
