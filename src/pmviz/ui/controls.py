"""Controls that several pages share."""

import pandas as pd
import streamlit as st

from pmviz.ui import link
from pmviz.vocabulary.standards import STANDARDS, Standard

WORLD = "world"


def standard() -> Standard:
    labels = {code: standard.label for code, standard in STANDARDS.items()}
    explanation = "A limit on the annual mean. The figures come from secondary sources."
    return STANDARDS[link.choice("Standard", labels, "standard", help=explanation)]


def country(countries: pd.DataFrame, label: str = "Zoom to a country") -> str | None:
    names = countries.sort_values("name").set_index("code")["name"].to_dict()
    code = link.choice(label, {WORLD: "Whole world"} | names, "country")
    return None if code == WORLD else code


def place(default: tuple[float, float] | None = None) -> tuple[float, float] | None:
    left, right = st.columns(2)
    with left:
        lat = link.number("Latitude", "lat", -90, 90, default and default[0], placeholder="28.61")
    with right:
        lon = link.number(
            "Longitude", "lon", -180, 180, default and default[1], placeholder="77.21"
        )
    return None if lat is None or lon is None else (lat, lon)
