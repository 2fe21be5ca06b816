"""Dates as people write them. Where day and month could be swapped, pmviz asks."""

import pandas as pd

from pmviz.errors import PmvizError

_NUMERIC = r"^(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d{2})(?!\d)(.*)$"
_OFFSET = r"(?<=\d)\s*(Z|UTC|GMT|[+-]\d\d:?\d\d|[+-]\d\d)$"
_EXCEL_EPOCH = pd.Timestamp("1899-12-30")
EARLIEST, LATEST = pd.Timestamp("1900-01-01"), pd.Timestamp("2101-01-01")


def parse(texts: pd.Series, day_first: bool | None, where: str) -> tuple[pd.Series, bool]:
    """Times as the clock showed them, and whether the file says that the clock was UTC."""
    distinct = texts.drop_duplicates()
    spelled = distinct.str.lstrip("'").str.replace("[\u00a0\u202f]", " ", regex=True)
    timed = spelled.str.contains(":")
    offsets = spelled.where(timed, "").str.extract(_OFFSET)[0]
    in_utc = bool(offsets.str.fullmatch("Z|UTC|GMT|[+-]00:?(00)?", na=False).all())
    spelled = spelled.mask(timed, spelled.str.replace(_OFFSET, "", regex=True))
    spelled = spelled.str.replace(r"^(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3", regex=True)
    spelled = _year_first(spelled, day_first, where)
    midnight = spelled.str.contains(r"[ T]24:00")
    spelled = spelled.str.replace(r"([ T])24:00", r"\g<1>00:00", regex=True)

    serial = spelled.str.fullmatch(r"[2-6]\d{4}([.,]\d+)?")
    times = pd.to_datetime(spelled.mask(serial), format="ISO8601", errors="coerce")
    # Without a year, the general parser would supply this one.
    has_year = spelled.str.contains(r"\d{4}|[A-Za-z]{3}.*\d\d$|\d-[A-Za-z]{3}-\d\d")
    rest = times.isna() & ~serial & has_year
    times = times.fillna(pd.to_datetime(spelled[rest], format="mixed", errors="coerce"))
    days = pd.to_timedelta(spelled[serial].str.replace(",", ".").astype(float), unit="D")
    times = times.fillna((_EXCEL_EPOCH + days).dt.round("min"))
    times = times + pd.to_timedelta(midnight.astype(int), unit="D")
    unread = distinct[~times.between(EARLIEST, LATEST)]
    if len(unread):
        raise PmvizError(
            f"Line {unread.index[0]} of {where} has {unread.iloc[0]!r}, which is not a date."
        )
    return texts.map(times.set_axis(distinct)).astype("datetime64[s]"), in_utc


def _year_first(spelled: pd.Series, day_first: bool | None, where: str) -> pd.Series:
    parts = spelled.str.extract(_NUMERIC).dropna()
    if parts.empty:
        return spelled
    first, second, year = (parts[position].astype(int) for position in range(3))
    if day_first is None:
        if (first > 12).any() == (second > 12).any() and (first != second).any():
            line = (first != second).idxmax()
            raise PmvizError(
                f"The dates in {where} are ambiguous: {spelled[line]!r} on line {line} could have "
                "the day or the month first. Give --day-first or --month-first."
            )
        day_first = bool((first > 12).any())
    day, month = (first, second) if day_first else (second, first)
    year = year.mask(year < 100, year + 1900 + 100 * (year < 70))
    if (month > 12).any():
        line = (month > 12).idxmax()
        raise PmvizError(f"Line {line} of {where} has {spelled[line]!r}, whose month is above 12.")
    month, day = (number.astype(str).str.zfill(2) for number in (month, day))
    iso = year.astype(str) + "-" + month + "-" + day
    return (iso + parts[3].str.lstrip(",")).reindex(spelled.index).fillna(spelled)


def cadence_of(times: pd.Series, sites: pd.Series) -> str:
    """The shortest period within which some site usually has more than one reading."""
    stamps = pd.DataFrame({"site": sites, "time": times}).drop_duplicates()
    if stamps.assign(time=stamps["time"].dt.floor("D")).duplicated().mean() > 0.25:
        return "hourly"
    days = stamps["time"].drop_duplicates().dt
    if not ((days.day == 1).all() or days.is_month_end.all() or (days.day == 15).all()):
        return "daily"
    at_turn_of_year = days.is_year_start.all() or days.is_year_end.all()
    return "annual" if days.month.nunique() == 1 and at_turn_of_year else "monthly"
