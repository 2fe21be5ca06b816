"""`pmviz datasets` and `pmviz fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from pmviz import environment
from pmviz.cli import terminal
from pmviz.data import catalogue, download


def datasets() -> None:
    """List what exists, and what is downloaded."""
    import pandas as pd

    rows = []
    for about in catalogue.datasets().values():
        row = {"dataset": about.name, "kind": about.kind, "cadence": about.cadence}
        row |= {"period": about.period, "nature": about.nature}
        if about.pack:
            pack = catalogue.pack(about.pack)
            row |= {"pack": pack.name, "MB": f"{pack.bytes / 1e6:.0f}"}
            row["downloaded"] = "yes" if pack.downloaded else "no"
        rows.append(row)
    terminal.print_table(pd.DataFrame(rows))
    terminal.say(f"\nPacks and results are kept in {environment.home()}")


def fetch(
    packs: Annotated[list[str] | None, typer.Argument(help="By default, every pack.")] = None,
    to: Annotated[Path | None, typer.Option(help="Write a mirror here, for PMVIZ_MIRROR.")] = None,
) -> None:
    """Download data packs and verify their checksums."""
    for pack in [catalogue.pack(name) for name in packs or catalogue.packs()]:
        folder = download.fetch(pack, to / pack.name if to else None)
        terminal.say(f"{pack.name}: {len(pack.files)} files verified in {folder}")
