"""Errors that a user can act on. Each message names the cause and the remedy."""

from collections.abc import Collection


class PmvizError(Exception):
    """Shown to the user as it is, without a traceback."""


class PackUnavailableError(PmvizError):
    """A data pack is not on this machine and could not be fetched."""


def one_of(value: str, options: Collection[str], what: str) -> str:
    """The option that `value` spells, whatever its case, spaces or hyphens."""
    if value in options:
        return value
    for option in options:
        if _letters(option) == _letters(value):
            return option
    raise PmvizError(f"Unknown {what} {value!r}. Choose from: {', '.join(options)}.")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
