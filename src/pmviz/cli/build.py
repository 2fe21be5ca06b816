"""`pmviz build`."""

from typing import Annotated

import typer

from pmviz.cli import terminal


def build(
    only_missing: Annotated[
        bool, typer.Option("--only-missing", help="Keep the results that are up to date.")
    ] = False,
) -> None:
    """Recompute the shipped results in data/ and models/."""
    from pmviz.studies import shipped

    for key in shipped.build(only_missing=only_missing):
        terminal.say(f"Built {key}")
