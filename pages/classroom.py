"""Which mistakes make a model look better than it is?"""

import streamlit as st

from pmviz.data import catalogue
from pmviz.data.provenance import Provenance
from pmviz.figures import colours
from pmviz.figures.simple import Bars
from pmviz.studies.lessons import lessons
from pmviz.ui import link, show, work

every = lessons()
with st.sidebar:
    titles = {name: f"{kind.number}\\. {kind.title}" for name, kind in every.items()}
    name = link.choice("Lesson", titles, "lesson", widget=st.radio, pinned=True)
    kind = every[name]
    about = catalogue.dataset(
        link.choice(
            "Data", {d: catalogue.dataset(d).label for d in kind.datasets}, "dataset", pinned=True
        )
    )
    seed = link.choice(
        "Seed",
        range(100),
        "seed",
        pinned=True,
        help="The same seed gives everyone the same answer.",
    )
    st.caption("The address is a link to this lesson, with its data and seed.")

st.title(f"{kind.number}\\. {kind.title}", anchor=False)
st.subheader(kind.question, anchor=False)
lesson = kind(
    about.name,
    seed,
    link.choice(
        kind.control,
        kind.choices,
        "choice",
        widget=st.segmented_control,
        required=True,
        size="large",
    ),
)
guess = st.pills("The class guesses", kind.guesses, key=f"guess {name}", size="large")

# The data is prepared while the class thinks, so that only the answer is computed live.
prepared = [work.need(needed, "This lesson's data") for needed in lesson.preparation()]
if not all(prepared):
    if about.name != catalogue.SANDBOX:
        st.button(
            "Use the sandbox version instead",
            on_click=link.set_value,
            args=["dataset", catalogue.SANDBOX],
        )
    st.stop()
work.warm_up()

shown = st.session_state.setdefault("answers_shown", set())
if name not in shown:
    st.button("Show the answer", type="primary", size="large", on_click=shown.add, args=[name])
    st.stop()

result = work.require(lesson, "The answer")
provenance = Provenance(about, about.period, f"{kind.method} The seed is {seed}.")
right = kind.guesses[result.facts["right_guess"]]
verdict = (
    ""
    if guess is None
    else " The class was right."
    if guess == right
    else f" The class guessed: {guess.lower()}."
)
st.header(f"{right}.{verdict}", anchor=False)
show.finding(result.facts["text"], provenance)
values = result.table("bars").set_index("case").iloc[:, 0]
chart = Bars(result.facts["title"], values, [colours.BLUE] * len(values)).plotly()
show.chart(
    chart.update_layout(font_size=18, height=140 + 44 * len(values), yaxis_tickfont_size=18),
    provenance,
)

st.success(f"### {kind.takeaway}")
st.markdown(
    "\n".join(f"#### {number}. {question}" for number, question in enumerate(kind.discussion, 1)),
    anchors=False,
)
show.downloads(result.table("bars"), "Lesson", provenance)
show.method(provenance)
