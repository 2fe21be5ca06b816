"""The Climate transfer page's views of a run: one function each, ending in a table."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import streamlit as st

from pmviz.data import catalogue
from pmviz.figures import colours, validation, words
from pmviz.store import ClassMap, Result
from pmviz.studies import loco, model_methods, trust
from pmviz.studies.ablation import Ablation
from pmviz.studies.loco import Loco
from pmviz.studies.models import REFERENCE, Models
from pmviz.studies.policy import Policy
from pmviz.studies.tables import TableSummary
from pmviz.studies.tuning import Tuning, better_transfer
from pmviz.studies.validation import SCHEMES, Validation
from pmviz.ui import link, mapping, runs, show, work
from pmviz.vocabulary import published

NOT_SCORED = "Not held out, or no data"


def _map(run: Loco, name: str, grid: ClassMap, scale: colours.Scale) -> None:
    world = catalogue.dataset(run.dataset).world
    mapping.show_grid((run.key, name), grid, scale, world, grey=NOT_SCORED)


def _beside_published(run: Loco, table: pd.DataFrame, by: str) -> pd.DataFrame:
    """The paper's figures, where it asked the same question of the real world."""
    same = replace(run, seeds=1) == Loco(run.dataset, seeds=1)
    if not same or catalogue.dataset(run.dataset).world != catalogue.EARTH:
        return table
    st.caption(published.TRANSFER_DIFFERS)
    return table.assign(published_r2=table[by].map(published.TRANSFER_R2))


def zones(run: Loco, result: Result) -> None:
    provenance = model_methods.transfer(run)
    scores, summary = result.table("scores"), result.table("summary")
    mean, pooled = summary.iloc[0], summary.iloc[1]
    ordered = scores.sort_values("r2")
    span = " down to ".join(
        f"{words.signed(z['r2'])} in the {z['fold']} zone"
        for z in (ordered.iloc[-1], ordered.iloc[0])
    )
    show.finding(
        f"In a climate that it never saw, the model scores a mean R² of {words.signed(mean['r2'])}"
        f"{': from ' + span if len(scores) > 1 else ''}.",
        provenance,
    )
    before = runs.previous(run)
    earlier = work.stored(before) if before and before.dataset == run.dataset else None
    changes = loco.change(result, earlier) if earlier else pd.DataFrame()
    with st.container(horizontal=True):
        st.metric(
            f"Mean R² of zones, {run.seeds} seed{'s' * (run.seeds > 1)}",
            words.signed(mean["r2"]) + (f" ± {mean['r2_sd']:.3f}" if run.seeds > 1 else ""),
            f"{changes['r2'].mean():+.2f}" if len(changes) else None,
            delta_description="from the previous run" if len(changes) else None,
            help="± is the standard deviation between seeds. The change compares only the zones "
            "and seeds that both runs have.",
        )
        st.metric("R² of all zones pooled", words.signed(pooled["r2"]))
        st.metric("Mean absolute error", words.concentration(pooled["mae"]))

    left, right = st.columns(2)
    with left:
        show.chart(validation.scores_by_zone(scores), provenance)
    picture = right.container()
    with right:
        offered = {"all": "All held-out zones"} | {zone: zone for zone in scores["fold"]}
        zone = link.choice("Zone", offered, "zone", label_visibility="collapsed")
    with picture:
        chart = validation.predicted_against_observed(
            result.table("density"), None if zone == "all" else zone
        )
        show.chart(chart, provenance)

    st.subheader("Where it goes wrong", anchor=False)
    errors = result.map("errors")
    _map(
        run,
        "errors",
        errors,
        colours.Scale.between("Predicted minus observed (µg/m³)", errors.edges, colours.DIVERGING),
    )
    st.subheader("Scores", anchor=False)
    table = pd.concat([scores, summary], ignore_index=True).drop(columns=["model", "seeds"])
    if len(changes):
        table = table.merge(
            changes[["fold", "r2", "mae"]], "left", "fold", suffixes=("", "_change")
        )
    table = _beside_published(run, table, "fold").dropna(axis="columns", how="all")
    first = ["fold", "r2", "published_r2", "r2_change"]
    show.table(
        table.filter(first).join(table.drop(columns=first, errors="ignore")), "Scores", provenance
    )
    show.method(provenance)


def models(run: Loco, _: Result) -> None:
    result = work.on_request(Models(run), "Ten models, with nested tuning", "two minutes")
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
    show.table(_beside_published(run, summary, "model"), "Models", provenance)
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
    result, provenance = (
        work.require(Ablation(run), "Retraining"),
        model_methods.transfer(run, "ablation"),
    )
    r2 = result.table("summary").set_index("model")["r2"]
    changes = words.listed(
        [f"{words.signed(value)} {name.lower()}" for name, value in r2.iloc[1:].items()]
    )
    show.finding(
        f"The mean R² is {words.signed(r2.iloc[0])} with all "
        f"features{', ' + changes if changes else ''}.",
        provenance,
    )
    show.chart(
        validation.score_grid(result.table("scores"), "R² after retraining without each group"),
        provenance,
    )
    show.table(_beside_published(run, result.table("summary"), "model"), "Ablation", provenance)
    show.method(provenance)


def ways(run: Loco, _: Result) -> None:
    result, provenance = (
        work.require(Validation(run), "Validating"),
        model_methods.transfer(run, "validation"),
    )
    summary = result.table("summary")
    said = words.listed(
        [f"{words.signed(row.pooled_r2)} on {row.model.lower()}" for row in summary.itertuples()]
    )
    show.finding(f"One model scores a pooled R² of {said}.", provenance)
    show.chart(
        validation.grouped_bars(summary, "model", ["pooled_r2", "r2"], "Score by what is held out"),
        provenance,
    )
    scheme = link.switch(
        "Folds", {name: SCHEMES[name] for name in SCHEMES if name in result}, "folds"
    )
    folds = result.table("scores").set_index("model").loc[[SCHEMES[scheme]], "fold"]
    palette = {
        fold: colours.ZONE.get(fold, colour)
        for fold, colour in zip(folds, colours.SERIES, strict=False)
    }
    _map(run, scheme, result.map(scheme), colours.Scale.of_categories("Fold", palette))
    show.table(summary.rename(columns={"model": "fold"}), "Validation", provenance)
    if "chronology" in result:
        later = result.table("chronology").rename(columns={"zone": "fold", "year": "model"})
        later = later.astype({"model": str}).sort_values("model", kind="stable")
        show.chart(
            validation.score_grid(later, "Trained on earlier years: R² by year and zone"),
            provenance,
        )
        show.table(result.table("chronology"), "Chronology", provenance)
    else:
        st.caption(
            "These data have no years, so later years cannot be held out. The cities have them."
        )
    show.method(provenance)


def applies(run: Loco, _: Result) -> None:
    result = work.require(trust.Applicability(run), "Measuring distances")
    provenance, scores = model_methods.transfer(run, "applicability"), result.table("scores")
    overall = scores.groupby("calibrated_on")["people_outside"].last()
    show.finding(
        f"{words.percent(overall['Random rows'])} of people live outside the area where the "
        "model's score on random rows applies. For its lower score on held-out zones, "
        f"{words.percent(overall['Held-out zones'])} do.",
        provenance,
    )
    edge = link.switch(
        "Area",
        {"random": "For the score on random rows", "zones": "For the score on held-out zones"},
        "area",
    )
    palette = (*colours.BLUES[:3], colours.ORANGE, colours.RED)
    title = "Distance from the training data; above 1 is outside"
    _map(
        run,
        f"area {edge}",
        result.map(edge),
        colours.Scale.between(title, trust.DISTANCE_EDGES, palette),
    )
    show.table(scores, "Applicability", provenance)
    show.method(provenance)


def intervals(run: Loco, _: Result) -> None:
    result = work.require(trust.Intervals(run), "Calibrating intervals")
    provenance, scores = model_methods.transfer(run, "intervals"), result.table("scores")
    covered = scores.pivot(index="fold", columns="calibrated_on", values="covered").loc[
        scores["fold"].unique()
    ]
    said = words.listed(
        [
            f"{c.min():.0%} to {c.max():.0%} when calibrated on {name.lower()}"
            for name, c in covered.items()
        ]
    )
    show.finding(f"In a new climate, {trust.LEVEL:.0%} intervals cover {said}.", provenance)
    title = f"Share of held-out rows inside their {trust.LEVEL:.0%} interval, by calibration"
    chart = validation.grouped_bars(
        covered.reset_index(), "fold", list(covered), title, percent=True
    )
    show.chart(chart.add_hline(trust.LEVEL, line_dash="dash", line_color=colours.GREY), provenance)
    show.table(scores, "Intervals", provenance)
    show.method(provenance)


def policy(run: Loco, _: Result) -> None:
    result, provenance = work.require(Policy(run), "Ranking"), model_methods.transfer(run, "policy")
    summary, countries = result.table("summary").iloc[0], result.table("countries")
    show.finding(
        f"A ranking from held-out predictions finds {summary['top_found']:.0f} of the "
        f"{summary['top']:.0f} most exposed countries, and moves the typical country by "
        f"{summary['median_shift']:.0f} places out of {summary['countries']:.0f}.",
        provenance,
    )
    show.chart(validation.rank_against_rank(countries, summary["spearman"]), provenance)
    show.table(countries.drop(columns="code"), "Policy", provenance)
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


def the_table(run: Loco, _: Result) -> None:
    result, provenance = (
        work.require(TableSummary(run.dataset), "The table"),
        model_methods.transfer(run, "table"),
    )
    sampling, overlap = result.table("sampling"), result.table("overlap")
    check = sampling.iloc[0]
    sample = (
        f"a sample of {check['n']:,} out of {check['all_rows']:,} rows, whose PM2.5 is within "
        f"{check['ks']:.3f} of the whole by Kolmogorov–Smirnov (p = {check['p_ks']:.2f})"
    )
    whole = f"{check['n']:,} rows, with no sampling"
    show.finding(f"The table is {sample if check['n'] < check['all_rows'] else whole}.", provenance)
    if len(overlap):
        show.chart(validation.zone_overlap(overlap), provenance)
        show.table(
            overlap.rename(columns={"latitude": "latitude_band", "koppen": "Köppen–Geiger group"}),
            "Overlap",
            provenance,
        )
    show.table(sampling, "Sampling", provenance)
    show.method(provenance)


VIEWS: dict[str, tuple[str, Callable[[Loco, Result], None]]] = {
    "zones": ("By zone", zones),
    "models": ("Other models", models),
    "without": ("Without a group", without),
    "ways": ("Validation", ways),
    "applies": ("Where it applies", applies),
    "intervals": ("Intervals", intervals),
    "policy": ("Cost to policy", policy),
    "better": ("Better transfer", better),
    "table": ("The table", the_table),
}
