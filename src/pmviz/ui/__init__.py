"""The pieces that pages are made of. Nothing else in pmviz imports streamlit."""
