"""Small charts and a map as inline SVG, for briefs that need no script and no other file."""

import math
from html import escape

import numpy as np
import pandas as pd

from pmviz.data import outlines
from pmviz.figures import maps
from pmviz.figures.colours import BLUE, Scale
from pmviz.figures.simple import Bars, Lines
from pmviz.vocabulary.columns import column

WIDTH = 640
_DASHES = {"solid": "", "dash": "7 4", "dot": "2 3", "dashdot": "7 3 2 3", "longdash": "13 4"}
_BORDER = 'stroke="#555" stroke-width=".3"'
_CHOSEN_BORDER = 'stroke="#000" stroke-width="1.6"'


def _svg(title: str, height: float, parts: list[str]) -> str:
    label = escape(title)
    heading = f'<text y="12" font-weight="bold">{label}</text>'
    return (
        f'<svg viewBox="0 0 {WIDTH} {height:.0f}" role="img" aria-label="{label}" font-size="11">'
        f"{''.join(parts)}{heading}</svg>"
    )


def _text(x: float, y: float, text: object, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(str(text))}</text>'


def draw(chart: Bars | Lines) -> str:
    return _bars(chart) if isinstance(chart, Bars) else _lines(chart)


def _bars(chart: Bars) -> str:
    left, spec, parts = 190, column(chart.values.name, chart.metrics), []
    scale = (WIDTH - left - 50) / (np.nan_to_num(chart.values.max()) or 1)
    bars = zip(chart.values.items(), chart.colours or [BLUE] * len(chart.values), strict=True)
    for row, ((label, value), colour) in enumerate(bars):
        y = 22 + 16 * row
        length = 0 if math.isnan(value) else value * scale
        parts += [
            _text(left - 6, y + 10, label, "end"),
            f'<rect x="{left}" y="{y}" width="{length:.1f}" height="12" fill="{colour}"/>',
            _text(left + length + 4, y + 10, format(value, spec.format)),
        ]
    return _svg(f"{chart.title}: {spec.label}", 26 + 16 * len(chart.values), parts)


def _ticks(highest: float) -> np.ndarray:
    """From zero to at least `highest`, in up to four round steps."""
    steps = (digit * 10**power for power in range(-1, 5) for digit in (1, 2, 5))
    step = next(step for step in steps if step >= highest / 4)
    return np.arange(0, highest + step, step)


def _lines(chart: Lines) -> str:
    left, right, top, bottom = 30, WIDTH - 175, 26, 150
    table, parts = chart.table, []
    xs = pd.Series(np.linspace(left, right, len(table)), table.index)
    ticks = _ticks(np.nanmax(table.to_numpy()))

    def y_of(value: float) -> float:
        return bottom - value / ticks[-1] * (bottom - top)

    for tick in ticks:
        parts.append(f'<path d="M{left} {y_of(tick):.1f}H{right}" stroke="#ddd"/>')
        parts.append(_text(left - 4, y_of(tick) + 4, f"{tick:g}", "end"))
    every = math.ceil(len(xs) / 12)
    parts += [_text(x, bottom + 14, label, "middle") for label, x in xs.iloc[::-every].items()]
    for number, (milestone, values) in enumerate(chart.marks().items()):
        x = xs[milestone.year]
        parts += [f'<circle cx="{x:.1f}" cy="{y_of(v):.1f}" r="3.5" fill="#555"/>' for v in values]
        y = bottom - 4 - 12 * number  # under the lines, with a thread up to its dot
        parts.append(f'<path d="M{x:.1f} {y_of(min(values)):.1f}V{y:.1f}" stroke="#999"/>')
        leftwards = x > (left + right) / 2
        anchor = "end" if leftwards else "start"
        parts.append(_text(x + (-3 if leftwards else 3), y, milestone.name, anchor))
    lines = zip(table.items(), chart.styles(), strict=True)
    for row, ((name, values), (colour, dash)) in enumerate(lines):
        points = " ".join(f"{xs[at]:.1f},{y_of(v):.1f}" for at, v in values.dropna().items())
        dashes = _DASHES.get(dash, "1 5")
        style = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        y = top + 15 * row
        parts.append(f'<polyline points="{points}" {style}/>')
        parts.append(f'<path d="M{right + 12} {y}h24" {style}/>')
        parts.append(_text(right + 40, y + 4, name))
    return _svg(f"{chart.title} ({chart.unit})", max(bottom + 20, top + 15 * table.shape[1]), parts)


def country_map(values: pd.Series, scale: Scale, world: str, chosen: str | None = None) -> str:
    """Countries coloured by `values`, around the chosen one or for the whole world."""
    west, south, east, north = maps.focus(chosen, world)
    height, squeeze = 230, math.cos(math.radians((south + north) / 2)) if chosen else 1
    zoom = min(WIDTH / ((east - west + 4) * squeeze), height / (north - south + 4))
    centre, stretch = [(west + east) / 2, (south + north) / 2], [zoom * squeeze, -zoom]
    shades = dict(zip(values.index, scale.classify(values.to_numpy(float)), strict=True))
    shapes, paths = outlines.display_features(world), []
    for code in sorted(shapes, key=lambda code: code == chosen):
        rings = [(np.array(ring) - centre) * stretch for ring in _rings(shapes[code]["geometry"])]
        path = "".join(_ring(ring, height) for ring in rings)
        fill = (maps.NO_DATA, *scale.colours)[shades.get(code, 0)]
        edge = _CHOSEN_BORDER if code == chosen else _BORDER
        paths.append(f'<path d="{path}" fill="{fill}" fill-rule="evenodd" {edge}/>' if path else "")
    box = f"{-WIDTH / 2} {-height / 2} {WIDTH} {height}"
    land = f'<svg y="18" width="{WIDTH}" height="{height}" viewBox="{box}">{"".join(paths)}</svg>'
    return _svg(scale.title, height + 38, [land, *_legend(scale, height + 24)])


def _legend(scale: Scale, top: int) -> list[str]:
    entries = zip((*scale.colours, maps.NO_DATA), (*scale.labels, "Not listed"), strict=True)
    parts = []
    for position, (colour, label) in enumerate(entries):
        x = position * 70
        parts.append(f'<rect x="{x}" y="{top}" width="12" height="10" fill="{colour}"/>')
        parts.append(_text(x + 15, top + 9, label))
    return parts


def _rings(geometry: dict) -> list:
    if geometry["type"] == "MultiPolygon":
        return [ring for polygon in geometry["coordinates"] for ring in polygon]
    return geometry["coordinates"]


def _ring(points: np.ndarray, height: float) -> str:
    corner = np.array([WIDTH, height]) / 2
    if (points.min(axis=0) > corner).any() or (points.max(axis=0) < -corner).any():
        return ""
    points = (points * 2).round() / 2
    moved = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in moved) + "Z"
