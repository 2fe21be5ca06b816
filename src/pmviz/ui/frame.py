"""What surrounds every page: who is looking, and what is shown when it cannot go on."""

from collections.abc import Callable

import streamlit as st

from pmviz.errors import PmvizError
from pmviz.ui import link, show, visitor


def enter(title: str) -> None:
    link.enter(title)
    visitor.enter()


def run(page: Callable[[], object]) -> None:
    """Run a page. A user's mistake ends it with a message that stays until it is mended."""
    try:
        page()
    except PmvizError as error:
        st.warning(show.message(str(error)))
        if isinstance(error, link.LinkError):
            st.button("Go on without it", type="primary", on_click=error.go_on)
