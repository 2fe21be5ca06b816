"""The Climate transfer page's views of other models: would another do better?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pmviz.engine.store import Result
from pmviz.figures import validation
from pmviz.studies.transfer.ablation import Ablation
from pmviz.studies.transfer.loco import Loco
from pmviz.studies.transfer.models import Models
from pmviz.studies.transfer.tuning import Tuning, better_transfer
from pmviz.text import transfer as text
from pmviz.ui import runs, show, work
from pmviz.ui.views.transfer.by_zone import beside_published
from pmviz.vocabulary.zones import SCHEMES


def models(run: Loco, _: Result) -> None:
    result = work.on_request(Models(run), "Every model, with nested tuning", "two minutes")
    provenance, summary = text.provenance(run, "models"), result.table("summary")
    show.finding(text.models(summary), provenance)
    show.chart(
        validation.score_grid(result.table("scores"), "R² of each model in each held-out zone"),
        provenance,
    )
    show.table(beside_published(run, summary, "model"), "Models", provenance)
    if result.facts["zones_p"] is not None:
        st.markdown(text.zones_differ(result.facts))
    with st.expander("The settings that tuning chose"):
        show.table(result.table("settings"), "Tuned settings", provenance)
    show.method(provenance)


def without(run: Loco, _: Result) -> None:
    result = work.require(Ablation(run), "Retraining")
    provenance = text.provenance(run, "ablation")
    show.finding(text.ablation(result.table("summary"), run), provenance)
    show.chart(
        validation.score_grid(result.table("scores"), "R² after retraining without each group"),
        provenance,
    )
    show.table(beside_published(run, result.table("summary"), "model"), "Ablation", provenance)
    show.method(provenance)


def better(run: Loco, result: Result) -> None:
    tuned = {}
    for name, groups in {
        "Better transfer": (),
        "The same, without coordinates": ("geography",),
    }.items():
        study = better_transfer(run.dataset, groups)
        if runs.is_mine(run):
            study = Tuning(
                replace(run, features="regional", without=groups), wide=True, seeds=run.seeds
            )
        tuned[name] = work.on_request(study, name, "a minute for each seed")
    plain = work.stored(replace(run, features="extended")) if run.features == "baseline" else None
    every = {"This run": result} | ({"Extended features, untuned": plain} if plain else {}) | tuned
    summary = pd.concat(
        found.table("summary").head(1).assign(model=name) for name, found in every.items()
    )
    provenance = text.provenance(run, "better").adding(
        "The first row is the run on show.",
        zones_of_the_search=SCHEMES[study.run.scheme],
        seeds_of_the_search=study.seeds,
    )
    show.finding(text.better(summary), provenance)
    scores = pd.concat(found.table("scores").assign(model=name) for name, found in every.items())
    show.chart(validation.score_grid(scores, "R² in each held-out zone"), provenance)
    show.table(summary[["model", "r2", "r2_sd", "seeds", "mae"]], "Better transfer", provenance)
    with st.expander("The settings that the search chose"):
        show.table(tuned["Better transfer"].table("settings"), "Chosen settings", provenance)
    show.method(provenance)
