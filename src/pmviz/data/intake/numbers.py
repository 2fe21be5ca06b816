"""Numbers as spreadsheets in any country write them."""

import pandas as pd

from pmviz.errors import PmvizError

_MISSING = r"(?i)|-+|\.|\?|n/?a|#n/a|n\.a\.|nan|none|null|no ?data|missing|invalid|<na>"
# Neither of these can be a thousands separator.
_DECIMAL = {
    ",": r"\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+|[\d.]+\.\d{3},\d+",
    ".": r"\d*\.(\d{1,2}|\d{4,})|(0|\d{4,})\.\d+|[\d,]+,\d{3}\.\d+",
}


def _tidy(texts: pd.Series) -> pd.Series:
    texts = texts.str.replace("[−–]", "-", regex=True)
    texts = texts.str.replace(
        r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True
    )  # accountants' minus
    return texts.str.replace("[ \u00a0\u202f'’]|[µμu]g/m3$", "", regex=True)


def decimal_mark(columns: list[pd.Series], where: str) -> str:
    """The file's decimal mark, from any value that leaves no doubt."""
    texts = _tidy(pd.concat([column.drop_duplicates() for column in columns])).str.lstrip("+-")
    found = {mark: texts[texts.str.fullmatch(pattern)] for mark, pattern in _DECIMAL.items()}
    if len(found[","]) and len(found["."]):
        return "both"
    doubtful = texts[texts.str.fullmatch(r"\d{1,3},\d{3}")]
    if len(doubtful) and not len(found[","]) and not len(found["."]):
        raise PmvizError(
            f"Line {doubtful.index[0]} of {where} has {doubtful.iloc[0]!r}, where the comma could "
            "mark decimals or thousands. Give the decimal mark with --decimal."
        )
    return "," if len(found[","]) else "."


def parse(texts: pd.Series, decimal: str) -> pd.Series:
    """NaN where a cell is not a number. With both marks in a file, neither marks thousands."""
    plain = _tidy(texts)
    if decimal != "both":
        thousands = "." if decimal == "," else ","
        grouped = plain.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{thousands}\d{{3}})+(\{decimal}\d*)?")
        plain = plain.mask(grouped, plain.str.replace(thousands, ""))
    return pd.to_numeric(plain.str.replace(",", "."), errors="coerce").astype(float)


def is_missing(texts: pd.Series) -> pd.Series:
    return texts.str.fullmatch(_MISSING)


def parse_columns(
    texts: dict[str, pd.Series], decimal: str | None, where: str
) -> tuple[pd.DataFrame, str]:
    """Columns that share a decimal mark, and that mark, which is worked out unless given."""
    decimal = decimal or decimal_mark(list(texts.values()), where)
    return pd.DataFrame({name: parse(column, decimal) for name, column in texts.items()}), decimal
