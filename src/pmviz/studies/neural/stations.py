"""Networks for the station studies, scored on the very cases that the trees are scored on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pmviz.errors import PmvizError
from pmviz.modelling import scores
from pmviz.modelling.windows import Windows
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.neural import fields
from pmviz.studies.stations import forecast, panels
from pmviz.studies.stations.bias import Bias
from pmviz.studies.stations.forecast import Forecast

FIELD_SIZE = 8


@dataclass(frozen=True)
class NeuralBias(Bias):
    needs_torch = True

    def correctors(self) -> dict[str, Callable[[int], Any]]:
        from pmviz.modelling.deep.learners import TableNetwork

        return {
            "Dense net": partial(TableNetwork, "dense"),
            "CNN": partial(TableNetwork, "convolutional"),
        }


@dataclass(frozen=True)
class NeuralForecast(Study):
    """At a station, a network's forecast is the reading now plus the change in its cell."""

    needs_torch = True
    run: Forecast = field(default_factory=Forecast)
    epochs: int = 15

    def needs(self) -> tuple[Study, ...]:
        return self.run, *self.run.needs()

    def compute(self, trees: Result, source: Result, background: Result) -> Result:
        from pmviz.modelling.deep import networks
        from pmviz.modelling.deep.learners import FieldNetwork

        inputs, training, scoring = self.run.inputs(source, background)
        clock, sites, hourly = inputs.clock, inputs.sites, inputs.clock.a_day > 1
        cut = max(training.stop - 365 * clock.a_day, training.stop * 3 // 4)
        panel = panels.panel(*self.run.subset(source, background), self.run.about.cadence)
        grid, kriging = fields.kriged(sites, panel, cut, FIELD_SIZE)
        windows = Windows(
            fields.stacked(grid, hourly), clock.history, len(clock.leads), cut, 3 if hourly else 1
        )
        splits = windows.issues(range(cut)), windows.issues(range(cut, training.stop))
        if min(map(len, splits)) < 10:
            raise PmvizError("The record is too short to train a network and to know when to stop.")
        kinds = {"CNN3D": networks.CausalCnn3d, "ConvLSTM": networks.ConvLstm}
        with fields.checkpoints(self.key) as folder:
            members = {
                name: FieldNetwork(
                    partial(kind, windows.channels, windows.leads),
                    f"the {name}",
                    self.epochs,
                    checkpoint=folder / f"{name}.safetensors",
                ).fit(windows, splits)
                for name, kind in kinds.items()
            }

        cases = forecast.forecasts(trees, inputs, scoring)
        steps, issue = np.unique(cases["step"], return_inverse=True)
        row, column = (axis[cases["site"]] for axis in fields.cells_of(sites, grid))
        observed, tested = grid["pm25"].to_numpy(), []
        maps = {"Persistence": observed[steps]}
        for name, member in members.items():
            change = member.predict(windows, steps)
            at_sites = (cases["now"] + change[issue, cases["lead"] - 1, row, column]).clip(lower=0)
            tested.append(cases.assign(model=name, predicted=at_sites))
            maps[name] = observed[steps] + change[:, clock.a_day - 1]
        day_ahead = cases[cases["lead"] == clock.a_day].pivot(
            index="step", columns="site", values="predicted"
        )
        cells = grid["pm25"][0].to_series().index.to_frame()
        maps[forecast.MODEL] = kriging(
            day_ahead.reindex(index=steps, columns=sites.index).to_numpy(), cells
        ).reshape(-1, FIELD_SIZE, FIELD_SIZE)

        by_lead = scores.forecast_scores(pd.concat(tested), ["lead", "model"])
        by_lead.insert(0, "fold", by_lead["lead"].astype(str) + f" {clock.unit}")
        patterns = [
            {"model": name} | scores.likeness(observed[steps + clock.a_day], maps[name])
            for name in maps
        ]
        return Result(
            scores=by_lead[["fold", "model", *by_lead.columns.drop(["fold", "model"])]],
            patterns=pd.DataFrame(patterns),
            curves=pd.concat(
                pd.DataFrame(m.curve_).assign(model=name) for name, m in members.items()
            ),
            **{name.lower(): member.weights() for name, member in members.items()},
        )
