"""What will tomorrow be, and does that beat "same as today"?"""

import streamlit as st

from pmviz.studies.stations.forecast import Forecast
from pmviz.ui import link, screen
from pmviz.ui.views import forecasts, stations

panel = screen.begin("Forecast")
with panel:
    study = stations.subset(Forecast(stations.dataset(Forecast.dataset).name))
    st.caption("To forecast past your own latest readings, import them on the Data page.")

link.view(forecasts.VIEWS)(study)
