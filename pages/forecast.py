"""What will tomorrow be, and does that beat "same as today"?"""

import streamlit as st

from pmviz.studies.stations.forecast import Forecast
from pmviz.ui import forecasts, link, stations

st.title("Forecast", anchor=False)
with st.sidebar:
    study = stations.subset(Forecast(stations.dataset(Forecast.dataset).name))
    st.caption("To forecast past your own latest readings, import them on the Data page.")

view = link.switch("View", {name: label for name, (label, _) in forecasts.VIEWS.items()}, "view")
forecasts.VIEWS[view][1](study)
