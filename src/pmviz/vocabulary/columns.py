"""The heading and number format of every column that a reader sees, on a page or in Excel."""

from dataclasses import dataclass

from pmviz.vocabulary.variables import UNIT


@dataclass(frozen=True)
class Column:
    label: str
    digits: int | None = None  # None for text and years
    percent: bool = False


_COLUMNS = {
    "code": Column("Code"),
    "name": Column("Name"),
    "region": Column("UN region"),
    "subregion": Column("UN subregion"),
    "income_year": Column("Income group as of"),
    "population": Column("Population", 0),
    "coverage": Column("People with data", 1, percent=True),
    "pm25_mean": Column(f"PM2.5 ({UNIT})", 1),
    "land_mean": Column(f"Mean over land ({UNIT})", 1),
    "fold": Column("Held out"),
    "n": Column("Rows", 0),
    "r2": Column("R²", 2),
    "r2_sd": Column("Spread over seeds (SD)", 2),
    "r2_low": Column("R², 95% from", 2),
    "r2_high": Column("R², 95% to", 2),
    "mae": Column(f"MAE ({UNIT})", 1),
    "rmse": Column(f"RMSE ({UNIT})", 1),
    "bias": Column(f"Bias ({UNIT})", 1),
    "share": Column("Share", 1, percent=True),
    "net_share": Column("Net share", 1, percent=True),
}


def column(name: str) -> Column:
    what, above, limit = name.partition("_above_")
    if above:
        return Column(f"{what.capitalize()} above {limit} {UNIT}", 1, percent=True)
    if name.endswith("_change"):
        return Column(f"Change in {column(name.removesuffix('_change')).label}", 2)
    return _COLUMNS.get(name) or Column(name[:1].upper() + name[1:].replace("_", " "))
