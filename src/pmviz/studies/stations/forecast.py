"""What will tomorrow be, and does that beat "same as today"?"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmviz.errors import PmvizError
from pmviz.modelling import neighbours, scores
from pmviz.modelling.intervals import Conformal
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.stations import forecaster
from pmviz.studies.stations.base import OfStations
from pmviz.studies.stations.forecaster import Inputs

MODEL, DAMPED = "pmviz", "Damped persistence"
LEVEL = 0.8
EPISODE = 75  # µg/m³: WHO's first interim target for a day
CLASS_EDGES = (15, 35, 75, 150)
DAY_MEAN = 0  # in place of a lead: the mean of the next 24 hours
_MOST_CASES = 250_000


@dataclass(frozen=True)
class OfForecast(OfStations):
    dataset: str = "beijing"

    def inputs(self, source: Result, background: Result) -> tuple[Inputs, range, range]:
        """With the steps to train on and to score: the last year, or a short record's quarter.

        Between the two lies a gap as long as a forecast's history.
        """
        inputs = Inputs(*self.subset(source, background), self.about.cadence)
        filled = np.flatnonzero(~np.isnan(inputs.observed).all(axis=1))
        steps = len(inputs.times)
        start = max(steps - 365 * inputs.clock.a_day, filled[len(filled) * 3 // 4])
        training = range(max(0, start - min(inputs.clock.history, start // 10)))
        inputs.correct_chemistry(training.stop)
        return inputs, training, range(start, steps)


@dataclass(frozen=True)
class Forecast(OfForecast):
    def compute(self, source: Result, background: Result) -> Result:
        inputs, training, scoring = self.inputs(source, background)
        clock = inputs.clock
        # Intervals are as wide as the errors of an earlier model on the end of the training period.
        cut = max(training.stop - 365 * clock.a_day, training.stop * 2 // 3)
        earlier = Result(**forecaster.fit(inputs, range(cut)))
        errors = _error_quantiles(
            forecasts(earlier, inputs, range(cut, training.stop)), clock.a_day
        )
        parts = forecaster.fit(inputs, training)
        tested = forecasts(Result(**parts), inputs, scoring)
        tested = tested.join(_bounds(tested, errors))

        baselines = _baselines(inputs, training, tested)
        held_out = pd.concat(
            tested.assign(model=name, predicted=p)
            for name, p in ({MODEL: tested["predicted"]} | baselines).items()
        )
        by_lead = scores.forecast_scores(held_out, ["lead", "model"])
        by_lead.insert(0, "fold", by_lead["lead"].astype(str) + f" {clock.unit}")
        covered = (
            tested["pm25"].between(tested["low"], tested["high"]).groupby(tested["lead"]).mean()
        )
        by_lead["covered"] = by_lead["lead"].map(covered).where(by_lead["model"] == MODEL)
        day_ahead = held_out[held_out["lead"] == clock.a_day]
        labels = [f"Up to {CLASS_EDGES[0]}", *(f"Over {edge}" for edge in CLASS_EDGES)]
        classes = day_ahead.assign(
            observed_class=pd.cut(day_ahead["pm25"], [-np.inf, *CLASS_EDGES, np.inf], labels=labels)
        )
        return Result(
            scores=by_lead[["fold", "model", *by_lead.columns.drop(["fold", "model"])]],
            classes=scores.forecast_scores(
                classes.sort_values("observed_class", kind="stable"), ["observed_class", "model"]
            ),
            episodes=_alarms(day_ahead),
            errors=errors,
            sites=inputs.sites[["site", "name", "lat", "lon"]],
            facts={
                "first_issue": str(inputs.times[scoring.start]),
                "last_issue": str(inputs.times[-1]),
            },
            **parts,
        )


def forecasts(model: Result, inputs: Inputs, steps: range) -> pd.DataFrame:
    """Whole forecasts from evenly spaced issue times, which visit every hour of the day."""
    leads, sites = np.array(inputs.clock.leads), inputs.observed.shape[1]
    every = max(1, math.ceil(len(steps) * sites * len(leads) / _MOST_CASES))
    while math.gcd(every, 7 * inputs.clock.a_day) > 1:
        every += 1
    grid = np.meshgrid(
        np.arange(steps.start, steps.stop - leads[-1], every),
        np.arange(sites),
        leads,
        indexing="ij",
    )
    cases = inputs.outcomes(*(axis.ravel() for axis in grid))
    if cases["lead"].nunique() < len(leads):
        raise PmvizError("The record is too short, or too broken, to score a forecast on its end.")
    return cases.assign(predicted=forecaster.predict(model, inputs, cases))


def _error_quantiles(past: pd.DataFrame, a_day: int) -> pd.DataFrame:
    """Percentiles of the relative error at each lead, and of the next day's mean."""
    days = past[past["lead"] <= a_day].groupby(["step", "site"])[["pm25", "predicted"]].mean()
    samples = [(DAY_MEAN, days), *past.groupby("lead")]
    levels = (np.arange(200) + 0.5) / 200
    return pd.concat(
        pd.DataFrame(
            {
                "lead": lead,
                "error": np.quantile(Conformal.of(rows["pm25"], rows["predicted"]).errors, levels),
            }
        )
        for lead, rows in samples
    )


def _conformal(errors: pd.DataFrame, lead: int) -> Conformal:
    return Conformal(errors.loc[errors["lead"] == lead, "error"].to_numpy())


def _bounds(cases: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            np.transpose(_conformal(errors, lead).interval(rows["predicted"], LEVEL)),
            rows.index,
            ["low", "high"],
        )
        for lead, rows in cases.groupby("lead")
    )


def _baselines(inputs: Inputs, training: range, tested: pd.DataFrame) -> dict[str, pd.Series]:
    """Damped persistence is a line on the present value; climatology a site's monthly mean."""
    damped = pd.Series(np.nan, tested.index)
    for lead, rows in tested.groupby("lead"):
        past = inputs.cases(training, range(lead, lead + 1))
        damped[rows.index] = np.polyval(np.polyfit(past["now"], past["pm25"], 1), rows["now"])
    history = pd.DataFrame(inputs.observed[training])
    normals = history.groupby(inputs.times[training].month).mean().reindex(range(1, 13))
    normals = normals.fillna(history.mean()).fillna(np.nanmean(history)).to_numpy()
    months = inputs.times[tested["step"] + tested["lead"]].month
    return {
        DAMPED: damped,
        "Persistence": tested["now"],
        "Climatology": normals[months - 1, tested["site"]],
    }


def _alarms(day_ahead: pd.DataFrame) -> pd.DataFrame:
    happened, warned = day_ahead["pm25"] > EPISODE, day_ahead["predicted"] > EPISODE
    counts = pd.DataFrame({"episodes": happened, "alarms": warned, "hits": happened & warned})
    counts = counts.groupby(day_ahead["model"].to_numpy(), sort=False).sum().rename_axis("model")
    hits = counts.pop("hits")
    return counts.assign(
        caught=hits / counts["episodes"], false_alarms=1 - hits / counts["alarms"]
    ).reset_index()


@dataclass(frozen=True)
class Issue(Study):
    """The forecast that would have been issued at a time; by default, past the last reading."""

    run: Forecast
    time: str = ""

    def needs(self) -> tuple[Study, ...]:
        return self.run, *self.run.needs()

    def compute(self, model: Result, source: Result, background: Result) -> Result:
        inputs, _, scoring = self.run.inputs(source, background)
        step = inputs.times.get_indexer([self.time])[0] if self.time else scoring[-1]
        if step not in scoring:
            raise PmvizError(
                f"Choose a time from {inputs.times[scoring.start]} to {inputs.times[-1]}: the "
                "model was trained on the times before those."
            )
        clock, names = inputs.clock, inputs.sites["site"]
        site, lead = (
            axis.ravel()
            for axis in np.meshgrid(np.flatnonzero(~np.isnan(inputs.observed[step])), clock.leads)
        )
        if not len(site):
            raise PmvizError(f"No site has a reading at {inputs.times[step]}. Choose another time.")
        cases = pd.DataFrame(
            {"step": step, "site": site, "lead": lead, "now": inputs.observed[step, site]}
        )
        cases["predicted"] = forecaster.predict(model, inputs, cases)
        valid = inputs.times[step] + pd.to_timedelta(lead, "h" if clock.a_day > 1 else "D")
        forecast = cases.join(_bounds(cases, model.table("errors"))).assign(
            site=names[site].to_numpy(), time=valid
        )
        window = slice(max(0, step - clock.history + 1), step + clock.leads[-1] + 1)
        readings = (
            pd.DataFrame(inputs.observed[window], inputs.times[window].rename("time"), names)
            .stack()
            .reset_index(name="observed")
        )
        forecast = forecast[["site", "time", "lead", "predicted", "low", "high"]].merge(
            readings, "left"
        )
        parts = {"forecast": forecast, "readings": readings}
        maps = {}
        spacing = (
            np.median(
                [
                    neighbours.nearest_km(inputs.sites.iloc[[k]], inputs.sites.drop(k))[0]
                    for k in inputs.sites.index[:50]
                ]
            )
            if len(names) >= 4
            else np.inf
        )
        if spacing < 50:  # scattered cities make no map
            fields = forecast.pivot(index="time", columns="site", values="predicted").reindex(
                columns=names
            )
            maps["grid"] = neighbours.kriged(inputs.sites, fields).to_dataset()
        return Result(
            **parts, **maps, facts={"issued": str(inputs.times[step]), "a_day": clock.a_day}
        )


def chance_above(model: Result, issue: Result, site: str, limit: float) -> tuple[float, float]:
    """The forecast mean of the next 24 hours at a site, and the chance that it passes a limit."""
    forecast = issue.table("forecast")
    mean = forecast.loc[
        (forecast["site"] == site) & (forecast["lead"] <= issue.facts["a_day"]), "predicted"
    ].mean()
    return mean, float(_conformal(model.table("errors"), DAY_MEAN).chance_above(mean, limit))
