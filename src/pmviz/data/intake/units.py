"""Units as people write them, and the magnitudes that make them believable."""

import re

import numpy as np

from pmviz.errors import PmvizError, letters

_TO_MICROGRAMS = {"ng": 1e-3, "ug": 1.0, "mcg": 1.0, "mg": 1e3, "g": 1e6, "kg": 1e9}
_BELIEVABLE_MEDIAN = (0.05, 2000)
FILL_BELOW, FILL_ABOVE = -50, 9998  # µg/m³; slight negatives are real readings


def factor(unit: str, where: str) -> float:
    """What turns a value in this unit into µg/m³."""
    spelled = letters(unit).replace("mug", "ug").replace("micro", "u")
    spelled = re.sub("grams?", "g", spelled.replace("milli", "m").replace("kilo", "k"))
    found = re.fullmatch(r"(\w{0,2}g)(?:per)?(?:m3|cubicmet(?:er|re)s?)(?:lc|25c)?", spelled)
    if found and found[1] in _TO_MICROGRAMS:
        return _TO_MICROGRAMS[found[1]]
    if "aqi" in spelled:
        raise PmvizError(f"{where} is an air quality index (AQI), which is not a concentration.")
    raise PmvizError(
        f"{where} has the unit {unit!r}, which is not a mass per cubic metre that pmviz knows. "
        "If it is one, give --unit: ug/m3, mg/m3, ng/m3 or kg/m3."
    )


def check_magnitude(values: np.ndarray, where: str) -> None:
    """A unit attribute can be wrong. `values` are in µg/m³ if it is right."""
    sample = values.ravel()[:: max(1, values.size // 100_000)]
    sample = sample[sample > 0]
    median = np.median(sample) if len(sample) else 1
    if not _BELIEVABLE_MEDIAN[0] <= median <= _BELIEVABLE_MEDIAN[1]:
        raise PmvizError(
            f"{where} would have a typical value of {median:.3g} µg/m³, which is not believable. "
            "Its unit is probably wrong: give the right one with --unit, such as kg/m3 or ug/m3."
        )


def weather(name: str, values: np.ndarray) -> np.ndarray:
    """Temperature in °C and pressure in hPa. Their other units are unmistakable by size."""
    if not np.isfinite(values).any():
        return values
    typical = np.nanmedian(values.ravel()[:: max(1, values.size // 10_000)])
    if name == "t2m" and typical > 150:  # kelvin
        return values - 273.15
    if name == "ps" and typical > 20_000:  # Pa
        return values / 100
    if name == "ps" and typical < 200:  # kPa
        return values * 10
    return values
