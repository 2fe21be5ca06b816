"""The Climate transfer page's views of other models: would another do better?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pmviz.figures import findings, validation, words
from pmviz.store import Result
from pmviz.studies import model_methods
from pmviz.studies.ablation import Ablation
from pmviz.studies.loco import Loco
from pmviz.studies.models import REFERENCE, Models
from pmviz.studies.tuning import Tuning, better_transfer
from pmviz.ui import show, work
from pmviz.ui.views import runs
from pmviz.ui.views.transfer import beside_published


def models(run: Loco, _: Result) -> None:
    result = work.on_request(Models(run), "Every model, with nested tuning", "two minutes")
    provenance, summary = model_methods.transfer(run, "models"), result.table("summary")
    r2 = summary.set_index("model")["r2"]
    show.finding(
        f"{r2.idxmax()} transfers best, with a mean R² of {words.signed(r2.max())}. Tuning takes "
        f"LightGBM from {words.signed(r2[REFERENCE])} to {words.signed(r2['LightGBM, tuned'])}; "
        f"averaging eight neighbours scores {words.signed(r2['IDW of 8 neighbours'])}.",
        provenance,
    )
    show.chart(
        validation.score_grid(result.table("scores"), "R² of each model in each held-out zone"),
        provenance,
    )
    show.table(beside_published(run, summary, "model"), "Models", provenance)
    if (p := result.facts["zones_p"]) is not None:
        verdict = "differ" if p < 0.05 else "do not differ significantly"
        st.markdown(
            f"LightGBM's errors {verdict} between zones: Kruskal–Wallis p = {p:.2g}, over "
            f"{result.facts['blocks']} blocks."
        )
    with st.expander("The settings that tuning chose"):
        show.table(result.table("settings"), "Tuned settings", provenance)
    show.method(provenance)


def without(run: Loco, _: Result) -> None:
    result = work.require(Ablation(run), "Retraining")
    provenance = model_methods.transfer(run, "ablation")
    show.finding(findings.ablation(result.table("summary")), provenance)
    show.chart(
        validation.score_grid(result.table("scores"), "R² after retraining without each group"),
        provenance,
    )
    show.table(beside_published(run, result.table("summary"), "model"), "Ablation", provenance)
    show.method(provenance)


def better(run: Loco, result: Result) -> None:
    provenance = model_methods.transfer(run, "better")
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
    start, *extended, best, bare = map(words.signed, summary["r2"])
    show.finding(
        f"Regional features and a nested search take the mean R² from {start} to {best}; without "
        f"coordinates it is {bare}."
        + "".join(f" The extended features score {r2} with no search." for r2 in extended),
        provenance,
    )
    scores = pd.concat(found.table("scores").assign(model=name) for name, found in every.items())
    show.chart(validation.score_grid(scores, "R² in each held-out zone"), provenance)
    show.table(summary[["model", "r2", "r2_sd", "seeds", "mae"]], "Better transfer", provenance)
    with st.expander("The settings that the search chose"):
        show.table(tuned["Better transfer"].table("settings"), "Chosen settings", provenance)
    show.method(provenance)
