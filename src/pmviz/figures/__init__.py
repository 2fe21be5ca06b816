"""Tables in, plotly and pydeck objects out."""
