"""A page without a browser: what it says, shows and hands over."""

import io
import json
import time

import pandas as pd
from streamlit.testing.v1 import AppTest

from pmviz import environment

PAGES = sorted(path.stem for path in (environment.APP_ROOT / "pages").glob("*.py"))
TITLES = {"transfer": "Climate transfer", "local": "Local models"}


def opened(name, **query):
    app = AppTest.from_function(_script, args=[str(environment.APP_ROOT)], default_timeout=120)
    return visit(app, name, **query)


def visit(app, name, **query):
    """Go to a page in the same session, as the menu or a link does."""
    app.session_state["test page"] = name, TITLES.get(name, name.capitalize())
    app.query_params.clear()
    app.query_params.update(query)
    return settled(app.run())


def settled(app):
    for _ in range(600):
        assert not app.exception, app.exception[0].stack_trace
        if not app.get("progress"):
            return app
        time.sleep(0.2)
        app.run()
    raise TimeoutError("A job never finished.")


def _script(root):
    import runpy
    from unittest import mock

    import streamlit as st

    from pmviz.ui import frame

    files = st.session_state["test files"] = {}
    name, title = st.session_state["test page"]

    def offer(label, build, *_, key="download list csv", **__):
        files[" ".join(key.split()[1:])] = build

    frame.enter(title)
    # Links need the navigation of app.py, and AppTest cannot click a download.
    with mock.patch("streamlit.page_link"), mock.patch("streamlit.download_button", offer):
        frame.run(lambda: runpy.run_path(f"{root}/pages/{name}.py"))


def finding(app):
    sentence = next(item.value for item in app.markdown if item.value.startswith("#####"))
    return sentence[6:].replace("\N{NO-BREAK SPACE}", " ").replace("\\", "")


def files(app):
    """What builds each download, by its name, label and suffix."""
    return app.session_state["test files"]


def downloaded(app, name):
    content = io.BytesIO(files(app)[f"{name} csv"]())
    return pd.read_csv(content, keep_default_na=False, na_values="")


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def control(app, label):
    kinds = ("selectbox", "multiselect", "radio")
    return next(widget for kind in kinds for widget in app.get(kind) if widget.label == label)
