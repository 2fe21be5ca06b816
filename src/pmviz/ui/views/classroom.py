"""A lesson's answer, in type large enough for a projector."""

import streamlit as st

from pmviz.data import catalogue
from pmviz.engine.store import Result
from pmviz.figures.simple import Bars
from pmviz.studies.lessons import Lesson, lessons
from pmviz.text import studies
from pmviz.ui import downloads, link, screen, show, work


def prepare(lesson: Lesson) -> None:
    """The data is made ready while the class thinks, so that only the answer is computed live."""
    prepared = [work.need(needed, "This lesson's data") for needed in lesson.preparation()]
    if not all(prepared):
        if lesson.dataset != catalogue.SANDBOX:
            sandbox = ["dataset", catalogue.SANDBOX]
            st.button("Use the sandbox version instead", on_click=link.set_value, args=sandbox)
        st.stop()
    work.warm_up()


def answer(lesson: Lesson, result: Result, guess: str | None) -> None:
    provenance = studies.provenance(lesson)
    right = lesson.guesses[result.facts["right_guess"]]
    verdict = ""
    if guess:
        verdict = (
            "The class was right." if guess == right else f"The class guessed: {guess.lower()}."
        )
    st.header(f"{right}. {verdict}", anchor=False)
    show.finding(result.facts["text"], provenance)

    values = result.table("bars").set_index("case").iloc[:, 0]
    chart = Bars(result.facts["title"], values).chart()
    if not screen.is_narrow():
        chart = chart.update_layout(
            font_size=17, yaxis_tickfont_size=17, height=70 + 50 * len(values)
        )
    picture, message = screen.columns(3, 2)
    with picture:
        show.chart(chart, provenance)
        if values.name == "r2":
            st.caption(
                "R² here pools all held-out rows; Climate transfer also averages over zones."
            )
    message.success(f"#### {lesson.takeaway}")

    for number, question in enumerate(lesson.discussion, 1):
        st.markdown(f"##### {number}. {question}", anchors=False)
    with st.container(horizontal=True):
        if following := [name for name, kind in lessons().items() if kind.number > lesson.number]:
            onward = ["lesson", following[0]]
            st.button("Next lesson", type="primary", on_click=link.set_value, args=onward)
        downloads.table(result.table("bars"), "Lesson", provenance)
    show.method(provenance)
