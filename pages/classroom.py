"""Which mistakes make a model look better than it is?"""

from typing import Any

import streamlit as st

from pmviz.data import catalogue
from pmviz.studies.lessons import lessons
from pmviz.ui import link, screen, show, work
from pmviz.ui.views import classroom

every = lessons()
titles = {name: f"{kind.number}\\. {kind.title}" for name, kind in every.items()}

heading = st.container()
with screen.panel():
    name = link.choice("Lesson", titles, "lesson", widget=st.radio, pinned=True)
    kind = every[name]
    link.reset_on_change("choice", name)
    datasets = {dataset: catalogue.dataset(dataset).label for dataset in kind.datasets}
    if len(datasets) > 1:
        dataset = link.choice("Data", datasets, "dataset", pinned=True)
    else:  # no choice was made, so the next lesson must not inherit the sandbox
        dataset = kind.datasets[0]
        link.write("dataset", None)
    same = "The same seed gives everyone the same answer."
    seed = link.choice("Seed", range(100), "seed", pinned=True, help=same)
heading.title(titles[name], anchor=False)

show.heading(kind.question)
with st.container(horizontal=True, gap="medium"):
    large: dict[str, Any] = {"size": "large", "wrap": True}
    choice = link.choice(
        kind.control, kind.choices, "choice", widget=st.pills, required=True, **large
    )
    guess = st.pills("The class guesses", kind.guesses, key=f"guess {name}", **large)

lesson = kind(dataset, seed, choice)
classroom.prepare(lesson)
shown = st.session_state.setdefault("answers_shown", set())
if name not in shown:
    st.button("Show the answer", type="primary", size="large", on_click=shown.add, args=[name])
    st.stop()
classroom.answer(lesson, work.require(lesson, "The answer"), guess)
