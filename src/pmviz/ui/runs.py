"""Which LOCO run a page shows: a stored one, or the visitor's own. Either way it is a link."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from pmviz.data import catalogue
from pmviz.errors import PmvizError
from pmviz.modelling.learners import LIMITS, Boosting
from pmviz.studies.prepare.tables import has_predictors
from pmviz.studies.transfer.loco import MOST_SEEDS, Loco
from pmviz.ui import controls, link, work
from pmviz.vocabulary.variables import FEATURE_SETS, VARIABLES, features_of
from pmviz.vocabulary.zones import SCHEMES, ZONES

MINE = "mine"
_SLIDERS = {
    "trees": ("Trees", 10),
    "depth": ("Greatest depth", 1),
    "rate": ("Learning rate", 0.01),
    "leaves": ("Leaves in a tree", 1),
    "least_leaf": ("Fewest rows in a leaf", 1),
    "row_fraction": ("Fraction of rows for a tree", 0.05),
    "column_fraction": ("Fraction of features for a tree", 0.05),
}


def choose() -> Loco:
    """The control that picks the run."""
    # Unless a control has just changed it, the address decides, so that Back undoes a rerun.
    arrived = "my_run" not in st.session_state or not link.by_control()
    if arrived and st.query_params.get("run") == MINE:
        st.session_state["my_run"] = _from_link()
    mine = st.session_state.get("my_run")
    usual = mine.dataset if mine and mine.dataset in catalogue.datasets() else Loco.dataset
    dataset = controls.dataset(has_predictors, usual, "predictors beside PM2.5").name
    runs = {features: Loco(dataset, features) for features in FEATURE_SETS[:2]}
    labels = {features: f"{features.capitalize()} features" for features in runs}
    if catalogue.dataset(dataset).world == catalogue.EARTH:
        runs["koppen"], labels["koppen"] = Loco(dataset, scheme="koppen"), "Köppen–Geiger folds"
    if mine and mine.dataset == dataset:  # copied, since its data may have grown
        runs[MINE], labels[MINE] = replace(mine), "Your rerun"
    chosen = link.choice("Show", labels, "run", widget=st.radio)
    defaults = _flat(Loco(scheme=runs[chosen].scheme)) | {"scheme": Loco.scheme}
    for name, value in _flat(runs[chosen]).items():
        link.write(name, value if chosen == MINE and value != defaults[name] else None)
    return runs[chosen]


def _flat(run: Loco) -> dict[str, object]:
    settings = asdict(run)
    boosting = settings.pop("boosting")
    del settings["dataset"]  # which has a control of its own
    return settings | boosting


def _from_link() -> Loco:
    asked = st.query_params
    try:
        boosting = {name: _typed(name, asked[name]) for name in LIMITS if name in asked}
        return Loco(
            dataset=asked.get("dataset", Loco.dataset),
            features=asked.get("features", Loco.features),
            scheme=asked.get("scheme", Loco.scheme),
            without=tuple(asked.get_all("without")),
            held_out=tuple(asked.get_all("held_out")),
            training=tuple(asked.get_all("training")),
            boosting=Boosting(**boosting),
            seeds=int(asked.get("seeds", Loco.seeds)),
        )
    except (PmvizError, ValueError) as error:
        message = f"The link's run cannot be made: {link.plain(str(error))}"
        raise link.LinkError(message, dict.fromkeys(["run", *_flat(Loco())], ())) from error


def is_mine(run: Loco) -> bool:
    return run == st.session_state.get("my_run")


def previous(run: Loco) -> Loco | None:
    """The last finished run that the visitor saw before this one."""
    seen: list[Loco] = st.session_state.setdefault("runs_seen", [])
    if seen[-1:] != [run]:
        seen[:] = [*seen[-1:], run]
    return seen[0] if len(seen) == 2 else None


def rerun_controls(start: Loco) -> None:
    """The settings of a rerun, starting from the run on show."""
    schemes = list(SCHEMES)
    scheme = st.selectbox("Kind of zone", schemes, schemes.index(start.scheme), SCHEMES.__getitem__)
    zones, same = ZONES[scheme], scheme == start.scheme
    held_out = st.multiselect(
        "Zones to hold out, one at a time",
        zones,
        start.held_out if same and start.held_out != zones else (),
        placeholder="All zones",
    )
    training = st.multiselect(
        "Zones to train on",
        zones,
        start.training if same and start.training != zones else (),
        placeholder="All but the held-out zone",
    )
    features = st.radio(
        "Features",
        FEATURE_SETS,
        FEATURE_SETS.index(start.features),
        str.capitalize,
        horizontal=True,
        help=(
            "Extended adds rain, temperature range, wind speed, people, land and elevation. "
            "Regional adds their wider surroundings."
        ),
    )
    groups = dict.fromkeys(VARIABLES[name].group for name in features_of(features))
    about = catalogue.dataset(start.dataset)
    if about.cadence == "annual" and len(about.periods) == 1:
        del groups["time"]
    without = [g for g in groups if not st.checkbox(g.capitalize(), g not in start.without)]
    with st.expander("LightGBM settings"):
        settings = {
            name: st.slider(label, *LIMITS[name], _typed(name, getattr(start.boosting, name)), step)
            for name, (label, step) in _SLIDERS.items()
        }
        explanation = "Each seed is another fit of every fold. Scores are means over seeds."
        seeds = st.slider(
            "Seeds", 1, MOST_SEEDS, start.seeds if is_mine(start) else 1, help=explanation
        )
    try:
        if len(without) == len(groups):
            raise PmvizError("Keep at least one group of features.")
        run = Loco(
            start.dataset,
            features,
            tuple(without),
            scheme,
            tuple(held_out),
            tuple(training),
            Boosting(**settings),
            seeds,
        )
        problem = work.obstacle(run)
    except PmvizError as error:
        run, problem = start, str(error)
    st.button(
        "Rerun",
        type="primary",
        width="stretch",
        disabled=bool(problem),
        on_click=_start,
        args=[run],
    )
    if problem:
        st.info(problem)
    else:
        work.warm_up()


def _typed(setting: str, value: float | str) -> Any:
    """Whole numbers for the settings that count things, and fractions for the rest."""
    return type(LIMITS[setting][0])(value)


def _start(run: Loco) -> None:
    work.forget(run)
    st.session_state["my_run"] = run
    link.set_value("run", MINE)
