"""Numbers as a reader says them."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pmviz.vocabulary.columns import column
from pmviz.vocabulary.variables import UNIT

NO_DATA = "no data"


def concentration(value: float) -> str:
    return NO_DATA if math.isnan(value) else f"{value:.1f} {UNIT}"


def measure(value: float, name: str) -> str:
    """A value of a column of the vocabulary, with its unit."""
    if math.isnan(value):
        return NO_DATA
    if column(name).percent:
        return percent(value)
    if name == "days_over":
        return f"{value:.0f} days"
    return f"{signed(value)} {UNIT} a year" if name == "slope" else concentration(value)


def trend(slope: Any) -> str:
    """A row of a table of slopes, as what the concentration did."""
    interval = f"95% interval {signed(slope['slope_low'])} to {signed(slope['slope_high'])}"
    if not slope["significant"]:
        return f"showed no significant trend ({measure(slope['slope'], 'slope')}, {interval})"
    way = "fell" if slope["slope"] < 0 else "rose"
    return f"{way} by {abs(slope['slope']):.2f} {UNIT} a year ({interval})"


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


def cells(table: pd.DataFrame) -> pd.DataFrame:
    """A table as text under its headings, for print and for tables that wrap."""
    texts = {
        column(name).label: ["–" if pd.isna(v) else format(v, column(name).format) for v in values]
        for name, values in table.items()
    }
    return pd.DataFrame(texts)
