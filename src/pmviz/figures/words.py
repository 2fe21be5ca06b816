"""Numbers as a reader says them."""

import math
from collections.abc import Sequence

from pmviz.vocabulary.variables import UNIT

NO_DATA = "no data"


def concentration(value: float) -> str:
    return NO_DATA if math.isnan(value) else f"{value:.1f} {UNIT}"


def percent(share: float) -> str:
    """Never rounds "nearly all" to all, nor "a few" to none."""
    if math.isnan(share):
        return NO_DATA
    if 0.9995 <= share < 1 - 1e-9:
        return "over 99.9%"
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}".replace(".0%", "%")


def people(count: float) -> str:
    if count >= 0.9995e9:
        return f"{count / 1e9:.2f} billion"
    return f"{count / 1e6:.1f} million" if count >= 1e6 else f"{count:,.0f}"


def signed(value: float, digits: int = 2) -> str:
    return f"{value:.{digits}f}".replace("-", "−")


def place(lat: float, lon: float) -> str:
    return f"{abs(lat):.2f}°{'S' if lat < 0 else 'N'}, {abs(lon):.2f}°{'W' if lon < 0 else 'E'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
