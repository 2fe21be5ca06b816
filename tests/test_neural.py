from functools import partial
from importlib.util import find_spec

import layouts
import numpy as np
import pandas as pd
import pytest
from packs import unavailable

from pmviz import api
from pmviz.data import library
from pmviz.engine import study
from pmviz.errors import PmvizError
from pmviz.modelling import scores
from pmviz.modelling.kriging import Kriging
from pmviz.modelling.windows import Windows
from pmviz.studies.neural.ensemble import SHIFTED, Ensemble

ON_FIELDS = ["Cnn", "CellLstm", "CellDense", "CausalCnn3d", "ConvLstm"]


@pytest.fixture
def deep():
    if not find_spec("torch"):
        unavailable("PyTorch is not installed.")
    import torch

    from pmviz.modelling.deep import learners

    torch.set_num_threads(1)
    return learners


def builder(name):
    from pmviz.modelling.deep import networks

    extra = {"Cnn": [True], "CausalCnn3d": [1], "ConvLstm": [1]}.get(name, [])
    return partial(getattr(networks, name), 2, *extra)


def wind_decides(steps=200):
    """Tomorrow's PM2.5 is set by today's wind, which is new every day."""
    wind = np.random.default_rng(0).normal(size=(steps, 4, 4))
    return np.stack([50 - 10 * np.roll(wind, 1, axis=0), wind], axis=1).astype("float32")


def fitted(deep, name, fields, **settings):
    windows = Windows(fields, 3, 1, 120)
    splits = windows.issues(range(120)), windows.issues(range(120, 160))
    return deep.FieldNetwork(builder(name), **settings).fit(windows, splits), windows


@pytest.mark.parametrize("name", ON_FIELDS)
def test_each_network_learns_what_persistence_cannot(deep, name):
    fields, steps = wind_decides(), np.arange(160, 199)
    model, windows = fitted(deep, name, fields, epochs=8, batches=40)
    change = fields[steps + 1, 0] - fields[steps, 0]
    assert (model.predict(windows, steps)[:, 0] - change).std() < 0.5 * change.std()


@pytest.mark.parametrize("name", ON_FIELDS)
def test_no_network_sees_the_future(deep, name):
    fields, spoilt = wind_decides(), wind_decides()
    spoilt[171:] = 999
    runs = [fitted(deep, name, f, epochs=1, batches=3) for f in (fields, spoilt)]
    first, second = (
        [model.predict(windows, np.array([step])) for step in (170, 171)] for model, windows in runs
    )
    assert np.array_equal(first[0], second[0]) and not np.array_equal(first[1], second[1])


@pytest.mark.parametrize("name", ["CausalCnn3d", "ConvLstm"])
def test_no_state_depends_on_a_later_step(deep, name):
    import torch

    network, history = builder(name)(), torch.randn(1, 9, 2, 4, 4)
    changed = torch.cat([history[:, :5], history[:, 5:] + 1], 1)
    same = (
        torch.isclose(network.states(history), network.states(changed), atol=1e-6).flatten(2).all(2)
    )
    assert same[0].tolist() == [True] * 5 + [False] * 4


def test_the_cnn_has_no_seam_at_the_date_line(deep):
    import torch

    network, history = builder("Cnn")().eval(), torch.randn(1, 1, 2, 4, 8)
    assert torch.allclose(network(history.roll(3, -1)), network(history).roll(3, -1), atol=1e-6)


@pytest.mark.parametrize("kind", ["dense", "convolutional"])
def test_the_table_networks_correct_a_bias_that_depends_on_the_weather(deep, kind):
    rows = pd.DataFrame(
        np.random.default_rng(0).uniform(0, 50, (3000, 3)), columns=["chemistry", "t2m", "ps"]
    )
    truth = rows["chemistry"] + 2 * (rows["t2m"] - 25).abs()
    assert (
        deep.TableNetwork(kind).fit(rows[:2500], truth[:2500]).score(rows[2500:], truth[2500:])
        > 0.9
    )


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(deep, tmp_path):
    import torch

    fields, path = wind_decides(), tmp_path / "c.safetensors"
    whole, _ = fitted(deep, "Cnn", fields, epochs=4, batches=5)
    fitted(deep, "Cnn", fields, epochs=2, batches=5, checkpoint=path)
    resumed, _ = fitted(deep, "Cnn", fields, epochs=4, batches=5, checkpoint=path)
    torch.testing.assert_close(
        resumed.network_.state_dict(), whole.network_.state_dict(), rtol=0, atol=0
    )
    assert resumed.curve_ == whole.curve_
    finished, _ = fitted(
        deep,
        "Cnn",
        fields * 2 + 1e3 * np.arange(200)[:, None, None, None],
        epochs=4,
        batches=5,
        checkpoint=path,
    )
    assert finished.curve_ == whole.curve_  # taken from the checkpoint, not trained again


def test_the_ensemble_takes_an_imported_grid_and_shifts_to_stations(deep, tmp_path):
    days = np.tile([20.0, 60], 80)
    api.import_files([layouts.daily(tmp_path / "g.nc", "2020-01-01", "2020-06-08", days)], "grid")
    pd.DataFrame({"date": pd.date_range("2020-01-01", periods=160), "pm25": days + 9}).to_csv(
        tmp_path / "s.csv", index=False
    )
    api.import_files([tmp_path / "s.csv"], "monitor", lat=28, lon=80)
    result = api.run(Ensemble("grid", "monitor", epochs=2))
    library.remove("grid"), library.remove("monitor")
    rmse, weights = result.table("scores").set_index("model")["rmse"], result.table("weights")
    assert rmse["Persistence"] == pytest.approx(40) and rmse["Ensemble"] < 10
    assert (weights["weight"] * weights["rmse"]).std() < 1e-6
    assert weights["weight"].sum() == pytest.approx(1)
    assert result.table("scores").set_index("model").at[SHIFTED, "bias"] == pytest.approx(9, abs=1)


def test_without_the_extra_results_still_open_and_training_says_what_to_install(
    offline, monkeypatch
):
    monkeypatch.setattr(study, "find_spec", lambda _: None)
    assert len(api.run(Ensemble()).table("weights")) == 3
    with pytest.raises(PmvizError, match=r"pip install.*deep"):
        api.run(Ensemble(), fresh=True)


def test_kriging_agrees_with_pykrige_and_ignores_a_site_that_does_not_report():
    from pykrige.ok import OrdinaryKriging

    random = np.random.default_rng(0)
    sites, places = (
        pd.DataFrame(random.uniform(39, 41, (n, 2)), columns=["lat", "lon"]) for n in (8, 5)
    )
    values = np.array([[*random.uniform(10, 90, 7), np.nan]])
    variogram = {"nugget": 0.1, "psill": 1, "range": 150 / 111.195}
    model = OrdinaryKriging(
        sites["lon"][:7],
        sites["lat"][:7],
        values[0, :7],
        "spherical",
        variogram,
        coordinates_type="geographic",
    )
    expected = model.execute("points", places["lon"].to_numpy(), places["lat"].to_numpy())[0]
    assert Kriging(sites, (0.1, 1, 150))(values, places)[0] == pytest.approx(
        np.array(expected), rel=1e-4
    )


def test_map_similarity_matches_a_hand_calculation():
    observed = np.array([[[0.0, 100]]])
    assert scores.map_similarity(observed, observed) == pytest.approx(
        {"pattern_correlation": 1, "ssim": 1}
    )
    mirrored = {"pattern_correlation": -1, "ssim": (-5000 + 9) / (5000 + 9)}
    assert scores.map_similarity(observed, observed[..., ::-1]) == pytest.approx(mirrored)
