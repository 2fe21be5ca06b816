"""Groups of countries: World Bank income groups and UN M49 regions."""

UNCLASSIFIED = "Not classified"
INCOME_BY_CODE = {
    "L": "Low income",
    "LM": "Lower middle income",
    "UM": "Upper middle income",
    "H": "High income",
}
INCOME_GROUPS = (*INCOME_BY_CODE.values(), UNCLASSIFIED)

BORDER_NOTE = "Borders and names imply no position on the status of any territory."
