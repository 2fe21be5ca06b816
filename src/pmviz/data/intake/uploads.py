"""The two steps of an import as jobs, whose arguments are plain values."""

import shutil
from pathlib import Path
from typing import Any

from pmviz import environment
from pmviz.data.intake import drafts
from pmviz.data.intake.options import Options


def preview(
    paths: list[str], options: dict[str, Any], draft: str, name: str, visitor: str | None
) -> dict[str, list[str]]:
    environment.visitor.set(Path(visitor) if visitor else None)
    return drafts.prepare([Path(p) for p in paths], Options(**options), Path(draft), name)["report"]


def store(draft: str, name: str, replace_all: bool, visitor: str | None) -> str:
    environment.visitor.set(Path(visitor) if visitor else None)
    drafts.confirm(Path(draft), name, replace_all=replace_all)
    shutil.rmtree(draft, ignore_errors=True)
    return name
