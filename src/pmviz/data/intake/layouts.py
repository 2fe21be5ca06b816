"""Where a table keeps PM2.5: in its own column, among other pollutants, or in a column a site."""

import pandas as pd

from pmviz.data.intake import headings
from pmviz.data.intake.headings import find, listed
from pmviz.data.intake.options import Options, Report
from pmviz.data.intake.sheets import Sheet
from pmviz.errors import PmvizError, letters


class NoPm25Error(PmvizError):
    pass


def pm25_rows(
    cells: pd.DataFrame, sheet: Sheet, options: Options, report: Report
) -> tuple[pd.DataFrame, str, str | None]:
    """The rows that hold PM2.5, the column of values, and the column of sites."""
    parameter, site = find(cells, "parameter"), find(cells, "site")
    if value := _value_column(cells, parameter, sheet, options):
        if parameter and not headings.names_pm25(value):
            is_pm25 = _is_pm25(cells[parameter], sheet, options)
            report.drop((~is_pm25).sum(), "row that is not PM2.5")
            cells = cells[is_pm25]
        report.note(f"PM2.5 is the column {value!r}.")
        return cells, value, site

    others = [name for name in cells if headings.is_other_measure(name)]
    only_dates_are_named = not (others or site or find(cells, "value"))
    if options.wide or (headings.names_pm25(sheet.context) and only_dates_are_named):
        report.note("Each column is a site, and holds PM2.5.")
        return _melted(cells), "pm25", "site"
    if indexes := [name for name in others if headings.is_index(name)]:
        raise NoPm25Error(
            f"{sheet.name} has no PM2.5 concentration, only {indexes[0]!r}: an air quality index "
            "(AQI or NowCast) is not one. Export the concentration instead."
        )
    raise NoPm25Error(
        f"{sheet.name} has no PM2.5 column. It has: {listed(cells)}. Name the column with "
        "--variable, or give --wide if each column is a site."
    )


def _value_column(
    cells: pd.DataFrame, parameter: str | None, sheet: Sheet, options: Options
) -> str | None:
    """With a `parameter` column, --variable may name one of its values instead of a column."""
    named = [name for name in cells if headings.is_concentration(name)]
    if options.variable:
        chosen = [name for name in cells if letters(name) == letters(options.variable)]
        if chosen and headings.is_index(chosen[0]):
            raise PmvizError(
                f"{chosen[0]!r} is an air quality index (AQI or NowCast), not a concentration."
            )
        if not chosen and not parameter:
            raise PmvizError(
                f"{sheet.name} has no column {options.variable!r}. It has: {listed(cells)}."
            )
        named = chosen or named
    if len(named) > 1:
        raise PmvizError(
            f"{sheet.name} has several PM2.5 columns: {listed(named)}. Choose one with --variable."
        )
    if named:
        return named[0]
    return find(cells, "value") if parameter else None


def _is_pm25(parameters: pd.Series, sheet: Sheet, options: Options) -> pd.Series:
    kinds, chosen = parameters.drop_duplicates(), letters(options.variable)
    wanted = [kind for kind in kinds if headings.is_concentration(kind) or letters(kind) == chosen]
    if not wanted:
        raise PmvizError(
            f"{sheet.name} has no PM2.5. Its {parameters.name!r} column holds: {listed(kinds)}."
        )
    return parameters.isin(wanted)


def _melted(wide: pd.DataFrame) -> pd.DataFrame:
    found = (find(wide, role) for role in ("when", "clock", "year", "month", "day"))
    when = list(dict.fromkeys(filter(None, found)))
    return wide.melt(when, var_name="site", value_name="pm25")
