import os

import pytest

from pmviz.data import packs
from pmviz.errors import PackUnavailableError


def unavailable(reason):
    """Skip on a user's machine. In CI nothing may skip."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real_pack(name):
    try:
        return packs.fetch(packs.named(name))
    except PackUnavailableError as error:
        unavailable(str(error))
