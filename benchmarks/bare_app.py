"""The least that a Streamlit app can be: the baseline for a page's time."""

import streamlit as st

st.write(f"You chose {st.radio('Letter', ['A', 'B', 'C'])}")
