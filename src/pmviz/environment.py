"""Where pmviz keeps things, and the environment variables that change it."""

import os
from contextvars import ContextVar
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent

# The folder of app.py, pages/, data/ and models/: inside a wheel, or at the top of a checkout.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parents[1]
SHIPPED_DATA = APP_ROOT / "data"

# The folder of the visitor on whose behalf this code runs; None for the machine's owner.
visitor: ContextVar[Path | None] = ContextVar("visitor", default=None)


def home() -> Path:
    """The folder of the user's packs and results."""
    chosen = os.environ.get("PMVIZ_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("pmviz", False)


def mirror() -> str | None:
    """A folder or URL that holds the packs, to be used instead of their public addresses."""
    return os.environ.get("PMVIZ_MIRROR") or None


def offline() -> bool:
    """Whether the network is forbidden."""
    return _is_on("PMVIZ_OFFLINE")


def shared() -> bool:
    """Whether every browser is a visitor's, even one that seems to be on this machine."""
    return _is_on("PMVIZ_SHARED")


def _is_on(name: str) -> bool:
    return os.environ.get(name, "").lower() not in ("", "0", "false", "no")
