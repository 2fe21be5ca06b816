"""Country names as providers spell them, to ISO alpha-3 codes. Nothing is matched loosely."""

from functools import cache

from pmviz.errors import letters

_OTHER_SPELLINGS = {
    "ALA": ["Aland"],
    "ARE": ["UAE"],
    "BHS": ["The Bahamas"],
    "BRN": ["Brunei"],
    "CCK": ["Cocos Islands"],
    "CIV": ["Ivory Coast"],
    "COD": ["Democratic Republic of the Congo"],
    "COG": ["Republic of Congo"],
    "CPV": ["Cape Verde"],
    "FLK": ["Falkland Islands"],
    "FSM": ["Micronesia"],
    "GBR": ["UK"],
    "GMB": ["The Gambia"],
    "IRL": ["Republic of Ireland"],
    "MAC": ["Macau"],
    "MAF": ["Saint-Martin"],
    "MKD": ["Macedonia", "Republic of Macedonia"],
    "PCN": ["Pitcairn Islands"],
    "PSE": ["Palestina", "Palestine"],
    "RUS": ["Russia"],
    "SHN": ["Saint Helena"],
    "SWZ": ["Swaziland"],
    "SXM": ["Sint Maarten"],
    "TLS": ["East Timor"],
    "TUR": ["Turkey"],
    "USA": ["USA"],
    "VAT": ["Vatican City"],
    "VIR": ["United States Virgin Islands"],
    "XKX": ["Kosovo"],
}


def code_of(name: str) -> str | None:
    return _codes().get(_key(name))


def country_codes() -> set[str]:
    """ISO's alpha-3 codes, and Kosovo's."""
    return set(_codes().values())


def _key(name: str) -> str:
    return letters(name, accents=False)


@cache
def _codes() -> dict[str, str]:
    import pycountry

    codes = {
        _key(getattr(country, kind)): country.alpha_3
        for country in pycountry.countries
        for kind in ("name", "official_name", "common_name")
        if hasattr(country, kind)
    }
    return codes | {_key(n): code for code, names in _OTHER_SPELLINGS.items() for n in names}
