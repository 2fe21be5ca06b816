"""What will tomorrow be, and does that beat "same as today"?"""

from collections.abc import Callable

import streamlit as st

from pmviz.studies.stations.forecast import Forecast
from pmviz.ui import link, screen, stations
from pmviz.ui.views.forecast import bias, forecasts, neural

VIEWS: dict[str, tuple[str, Callable[[Forecast], None]]] = {
    "skill": ("Skill", forecasts.skill),
    "one": ("One forecast", forecasts.one),
    "drivers": ("Which inputs help", forecasts.drivers),
    "bias": ("Bias correction", bias.correction),
    "ensemble": ("Neural ensemble", neural.the_ensemble),
}

with screen.begin("Forecast"):
    study = stations.subset(Forecast(stations.dataset(Forecast.dataset).name))
    st.caption("To forecast past your own latest readings, import them on the Data page.")
link.view(VIEWS)(study)
