"""Controls whose values live in the address bar, so that every view is a link.

Streamlit's own binding stores the label and ignores a value that it does not know. These store
a stable code, and say when a link asks for something that is not there.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

# These follow the visitor from page to page; the last two only between the pages about a run.
SHARED = ("standard", "country")
_SHARED_BY_RUNS, _RUN_PAGES = ("run", "dataset"), ("Climate transfer", "Explanations")


def enter(page: str) -> None:
    """Called first in every run. A page that is reached from the menu is as it was left."""
    arrived = st.session_state.get("page") != page
    st.session_state["page"] = page
    if arrived and not st.query_params:
        st.query_params.update({k: v for k, v in _address().items() if v and not _follows(k)})
    if arrived:
        _address().clear()
    st.session_state["by_control"] = st.session_state.pop("touched", False)


def _address() -> dict[str, list[str]]:
    """What the present page's controls last wrote."""
    return st.session_state.setdefault(_state_key("the address"), {})


def _follows(key: str) -> bool:
    return key in SHARED or (key in _SHARED_BY_RUNS and st.session_state.get("page") in _RUN_PAGES)


def touch() -> None:
    """Mark this run as caused by a control, and not by the browser's Back button."""
    st.session_state["touched"] = True


def _state_key(key: str) -> str:
    return f"{st.session_state.get('page', '')}:{key}"


def set_value(key: str, value: Any) -> None:
    """Change a control from a callback."""
    st.session_state[_state_key(key)] = value
    touch()


def reset_on_change(key: str, subject: object) -> None:
    """Return a control to its default when another control has changed what it applies to."""
    memory = _state_key(f"the subject of {key}")
    if st.session_state.get("by_control") and st.session_state.get(memory, subject) != subject:
        st.session_state.pop(_state_key(key), None)
        write(key, None)
    st.session_state[memory] = subject


def plain(text: str) -> str:
    """Users' text, made safe to put in Markdown."""
    return "`" + " ".join(text.replace("`", "'").split())[:80] + "`"


def _bound(
    label: str,
    key: str,
    default: T,
    parse: Callable[[list[str]], T],
    allowed: Callable[[T], bool],
    widget: Callable[[str], T],
    pinned: bool = False,
) -> T:
    state, shared = _state_key(key), st.session_state.setdefault("shared", {})
    follows = _follows(key)
    value = st.session_state.get(state, shared.get(key, default) if follows else default)
    asked = st.query_params.get_all(key)
    # An address that changed while no control did is the browser's Back or Forward button.
    went_back = state in st.session_state and asked != _address().get(key, asked)
    went_back = went_back and not st.session_state.get("by_control")
    if went_back and not asked:
        value, pinned = default, False
    elif asked and (went_back or state not in st.session_state):
        try:
            value = parse(asked)
            if not allowed(value):
                raise ValueError
        except ValueError:
            st.warning(
                f"{label}: the link asks for {plain(', '.join(asked))}, which is not offered."
            )
    st.session_state[state] = value if allowed(value) else default
    value = widget(state)
    if follows:
        shared[key] = value
    write(key, value if pinned or value != default else None)
    return value


def write(key: str, value: Any) -> None:
    """Put a value, or several, in the address; None takes it out."""
    values = [] if value is None else value if isinstance(value, list | tuple) else [value]
    texts = [str(item) for item in values]
    _address()[key] = texts
    if texts != st.query_params.get_all(key):
        if texts:
            st.query_params[key] = texts
        else:
            del st.query_params[key]


def _labelled(options: Mapping[T, str] | Sequence[T]) -> Mapping[T, str]:
    return options if isinstance(options, Mapping) else {item: str(item) for item in options}


def _option(options: Mapping[T, str], text: str) -> T:
    return list(options)[[str(option).casefold() for option in options].index(text.casefold())]


def choice(
    label: str,
    options: Mapping[T, str] | Sequence[T],
    key: str,
    default: T | None = None,
    *,
    widget: Callable[..., Any] = st.selectbox,
    pinned: bool = False,
    **settings: Any,
) -> T:
    """One of the options, by default the first. `pinned` keeps even the default in the link."""
    labels = _labelled(options)
    return _bound(
        label,
        key,
        next(iter(labels)) if default is None else default,
        lambda texts: _option(labels, texts[-1]),
        lambda value: value in labels,
        lambda state: widget(
            label, list(labels), format_func=labels.get, key=state, on_change=touch, **settings
        ),
        pinned,
    )


def switch(label: str, options: Mapping[T, str], key: str, default: T | None = None) -> T:
    """A row of buttons that stands in for tabs, and runs only the chosen one."""
    settings: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    return choice(label, options, key, default, widget=st.pills, **settings)


def view(views: Mapping[str, tuple[str, T]]) -> T:
    """A switch between a page's views, each given as its label and the function that shows it."""
    return views[switch("View", {name: label for name, (label, _) in views.items()}, "view")][1]


def choices(
    label: str,
    options: Mapping[T, str] | Sequence[T],
    key: str,
    *,
    widget: Callable[..., Any] = st.multiselect,
    **settings: Any,
) -> tuple[T, ...]:
    labels = _labelled(options)
    chosen: list[T] = _bound(
        label,
        key,
        [],
        lambda texts: list(dict.fromkeys(_option(labels, text) for text in texts)),
        lambda values: all(value in labels for value in values),
        lambda state: widget(
            label, list(labels), format_func=labels.get, key=state, on_change=touch, **settings
        ),
    )
    return tuple(chosen)


def number(
    label: str, key: str, low: float, high: float, default: float | None, **settings: Any
) -> float | None:
    return _bound(
        label,
        key,
        default,
        lambda texts: float(texts[-1]),
        lambda value: (
            default is None if value is None else math.isfinite(value) and low <= value <= high
        ),
        lambda state: st.number_input(
            label,
            float(low),
            float(high),
            None if default is None else "min",
            key=state,
            on_change=touch,
            **settings,
        ),
    )


def toggle(label: str, key: str, **settings: Any) -> bool:
    return _bound(
        label,
        key,
        False,
        lambda texts: _option({True: "", False: ""}, texts[-1]),
        lambda _: True,
        lambda state: st.toggle(label, key=state, on_change=touch, **settings),
    )
