import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

from pmviz.engine.running import run
from pmviz.engine.store import Result
from pmviz.errors import PmvizError
from pmviz.modelling import attribution, scores, splitters
from pmviz.modelling.learners import Boosting, load_lightgbm
from pmviz.studies.transfer import loco
from pmviz.studies.transfer.explanations import Explanations, explain_place
from pmviz.studies.transfer.loco import Loco, model_name
from pmviz.vocabulary.zones import ZONES

QUICK = {"boosting": Boosting(trees=20), "seeds": 1}


def test_the_splitters_examples_run():
    outcome = doctest.testmod(splitters)
    assert outcome.attempted and not outcome.failed


def test_scores_match_scikit_learn():
    observed, predicted = np.random.default_rng(1).gamma(2, 10, (2, 300))
    assert scores.score(observed, predicted) == pytest.approx(
        {
            "n": 300,
            "r2": metrics.r2_score(observed, predicted),
            "mae": metrics.mean_absolute_error(observed, predicted),
            "rmse": metrics.root_mean_squared_error(observed, predicted),
            "bias": predicted.mean() - observed.mean(),
        }
    )


def test_scikit_learn_accepts_the_splitter():
    x = np.arange(12.0)[:, None]
    splitter = splitters.LeaveOneZoneOut(list("abc"), list("abc"))
    found = cross_val_score(
        LinearRegression(), x, 2 * x.ravel(), groups=list("abc") * 4, cv=splitter
    )
    assert found == pytest.approx([1, 1, 1])


def test_copies_within_a_block_do_not_narrow_the_interval():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"lat": 5.0, "lon": np.arange(-175, 180, 10), "pm25": random.gamma(4, 9, 36)}
    )
    rows["predicted"] = rows["pm25"] + random.normal(0, 9, 36)
    interval = scores.r2_interval(rows)
    assert scores.r2_interval(pd.concat([rows] * 50)) == pytest.approx(interval)
    assert (
        interval["r2_low"] < metrics.r2_score(rows["pm25"], rows["predicted"]) < interval["r2_high"]
    )


@pytest.mark.parametrize("zone", ["Tropical", "Polar"])
def test_held_out_rows_cannot_influence_a_fit(table, zone):
    study = Loco(features="extended", held_out=(zone,), **QUICK)
    rows = table.table("rows")

    def model_after_scrambling(where):
        changed, columns = rows.copy(), ["pm25", *study.columns(rows)[2:]]
        changed[columns] = changed[columns].astype(float)
        noise = np.random.default_rng(0).normal(0, 1e3, (where.sum(), len(columns)))
        changed.loc[where, columns] = noise
        changed.loc[where, ["lat", "lon"]] = rows.loc[where, ["lat", "lon"]] / 2
        return study.compute(Result(rows=changed, facts=table.facts)).model(model_name(zone))

    untouched = model_after_scrambling(rows["latitude"] == "nowhere")
    assert model_after_scrambling(rows["latitude"] == zone) == untouched
    assert model_after_scrambling(rows["latitude"] == "Temperate") != untouched


def test_only_the_chosen_zones_and_groups_are_trained_on(table):
    study = Loco(held_out=("Polar",), training=("Boreal",), without=("geography",), **QUICK)
    model = load_lightgbm(run(study).model(model_name("Polar")))
    assert model.feature_name() == ["t2m", "ps", "u10", "v10"]
    root = model.dump_model()["tree_info"][0]["tree_structure"]
    assert root["internal_count"] == (table.table("rows")["latitude"] == "Boreal").sum()


@pytest.mark.parametrize("features", ["baseline", "extended"])
def test_the_shipped_models_give_the_shipped_scores(table, features):
    result = run(Loco(features=features))
    stored = result.table("seed_scores").query("seed == 0").set_index("fold")["r2"]
    for zone, rows in table.table("rows").groupby("latitude"):
        model = load_lightgbm(result.model(model_name(zone)))
        predicted = model.predict(rows[model.feature_name()])
        assert metrics.r2_score(rows["pm25"], predicted) == pytest.approx(stored[zone], abs=2e-3)


def test_a_rerun_of_the_stored_settings_changes_nothing(table):
    rerun = run(Loco(seeds=1))
    assert loco.change(rerun, run(Loco()))["r2"].abs().max() < 0.02
    assert rerun.table("density")["rows"].sum() == len(table.table("rows"))


def test_koppen_groups_work_as_folds(table):
    found = run(Loco(scheme="koppen", **QUICK)).table("scores").set_index("fold")["n"]
    assert found.to_dict() == table.table("rows")["koppen"].value_counts().to_dict()


def test_predictors_are_in_the_right_place_and_unit(table):
    rows = table.table("rows").set_index(["lat", "lon"])
    lhasa, singapore, sahara = rows.loc[
        [(29.75, 91.25), (1.75, 103.75), (23.25, 25.25)]
    ].itertuples()
    assert lhasa.elevation > 3500 and lhasa.ps < 700 and lhasa.t2m < 8
    assert 24 < singapore.t2m < 29 and singapore.rain_driest > 3 and singapore.t2m_range < 3
    assert sahara.rain < 0.2 and sahara.people_near < 1 < singapore.people_near
    assert sahara.land_fraction == pytest.approx(1, abs=0.01) and singapore.land_fraction < 0.8


def test_shap_values_add_up_and_agree_with_the_shap_library(table):
    import shap

    model = load_lightgbm(run(Loco(features="extended")).model(model_name("Tropical")))
    rows = table.table("rows").sample(200, random_state=0)[model.feature_name()]
    values, base = attribution.shap_values(model, rows)
    assert values.sum(axis=1).to_numpy() + base == pytest.approx(model.predict(rows))
    explainer = shap.TreeExplainer(model)
    # Left alone, shap would hand the work back to LightGBM; this makes it use its own algorithm.
    explainer.model.model_type = "internal"
    assert values.to_numpy() == pytest.approx(explainer.shap_values(rows), abs=1e-6)


def test_gross_and_net_shares_differ_where_features_cancel():
    shap = pd.DataFrame({"lat": [3.0, -3], "lon": [-2.0, 2], "t2m": [5.0, 1]})
    shares = attribution.group_shares(shap).set_index("group").loc["geography"]
    assert shares.tolist() == pytest.approx([5 / 8, 1 / 4])


def test_the_feature_ranking_adds_up_to_the_group_shares(offline):
    importance = run(Explanations()).table("importance").query("fold == 'Boreal'")
    size = importance.set_index("feature")["mean_abs_shap"]
    shares = run(Loco()).table("attribution").set_index(["fold", "group"])["share"]
    assert size[["lat", "lon"]].sum() / size.sum() == pytest.approx(shares["Boreal", "geography"])


def test_a_place_is_explained_by_the_model_that_never_saw_it(table):
    delhi = explain_place(Loco(), run(Loco()), table, 28.61, 77.21)
    assert (delhi.zone, delhi.row["lat"], delhi.row["lon"]) == ("Subtropical", 28.75, 77.25)
    assert delhi.base + delhi.shap.sum() == pytest.approx(delhi.predicted)
    with pytest.raises(PmvizError, match="on land"):
        explain_place(Loco(), run(Loco()), table, -40, -120)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"held_out": ("Arctic",)}, ", ".join(ZONES["latitude"])),
        ({"training": ("Polar",)}, "nothing to train on"),
        ({"seeds": 0}, "Seeds must be"),
    ],
)
def test_impossible_settings_are_refused_with_the_reason(settings, message):
    with pytest.raises(PmvizError, match=message):
        Loco(**settings)
