"""Small charts and a map as inline SVG, for briefs that need no script and no other file."""

import math
from html import escape

import numpy as np
import pandas as pd

from pmviz.data import outlines
from pmviz.figures import maps
from pmviz.figures.colours import Scale
from pmviz.figures.simple import Bars, Lines
from pmviz.vocabulary.columns import column

WIDTH = 640
_DASHES = {"solid": "", "dash": "7 4", "dot": "2 3", "dashdot": "7 3 2 3", "longdash": "13 4"}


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
    left, spec, parts = 190, column(chart.values.name), []
    scale = (WIDTH - left - 50) / (chart.values.max() or 1)
    for row, ((label, value), colour) in enumerate(
        zip(chart.values.items(), chart.colours, strict=True)
    ):
        y, length = 22 + 16 * row, 0 if math.isnan(value) else value * scale
        parts += [
            _text(left - 6, y + 10, label, "end"),
            f'<rect x="{left}" y="{y}" width="{length:.1f}" height="12" fill="{colour}"/>',
            _text(left + length + 4, y + 10, format(value, spec.format)),
        ]
    return _svg(f"{chart.title}: {spec.label}", 26 + 16 * len(chart.values), parts)


def _lines(chart: Lines) -> str:
    left, right, top, bottom = 30, WIDTH - 175, 26, 150
    table, parts = chart.table, []
    xs = pd.Series(np.linspace(left, right, len(table)), table.index)
    highest = np.nanmax(table.to_numpy())
    step = next(s * 10**p for p in range(-1, 5) for s in (1, 2, 5) if s * 10**p >= highest / 4)
    ticks = np.arange(0, highest + step, step)

    def y_of(value: float) -> float:
        return bottom - value / ticks[-1] * (bottom - top)

    for tick in ticks:
        parts.append(f'<path d="M{left} {y_of(tick):.1f}H{right}" stroke="#ddd"/>')
        parts.append(_text(left - 4, y_of(tick) + 4, f"{tick:g}", "end"))
    every = math.ceil(len(xs) / 12)
    parts += [_text(x, bottom + 14, label, "middle") for label, x in xs.iloc[::-every].items()]
    for number, milestone in enumerate(chart.milestones):
        x = xs[milestone.year]
        parts.append(f'<path d="M{x:.1f} {top}V{bottom}" stroke="#999"/>')
        parts.append(_text(x + 3, bottom - 4 - 12 * number, milestone.name))
    for row, ((name, values), (colour, dash)) in enumerate(
        zip(table.items(), chart.styles(), strict=True)
    ):
        points = " ".join(
            f"{xs[at]:.1f},{y_of(value):.1f}" for at, value in values.dropna().items()
        )
        dashes = _DASHES.get(dash, "1 5")
        style = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        y = top + 15 * row
        parts.append(
            f'<polyline points="{points}" {style}/><path d="M{right + 12} {y}h24" {style}/>'
        )
        parts.append(_text(right + 40, y + 4, name))
    return _svg(f"{chart.title} ({chart.unit})", bottom + 20, parts)


def country_map(values: pd.Series, scale: Scale, world: str, chosen: str | None = None) -> str:
    """Countries coloured by `values`, around the chosen one or for the whole world."""
    west, south, east, north = maps.focus(chosen, world)
    height, squeeze = 230, math.cos(math.radians((south + north) / 2)) if chosen else 1
    zoom = min(WIDTH / ((east - west + 4) * squeeze), height / (north - south + 4))
    centre, stretch = [(west + east) / 2, (south + north) / 2], [zoom * squeeze, -zoom]
    shades = dict(zip(values.index, scale.classify(values.to_numpy(float)), strict=True))
    shapes, paths = outlines.display_features(world), []
    for code in sorted(shapes, key=lambda code: code == chosen):
        geometry = shapes[code]["geometry"]
        polygons = (
            geometry["coordinates"]
            if geometry["type"] == "MultiPolygon"
            else [geometry["coordinates"]]
        )
        rings = [(np.array(ring) - centre) * stretch for polygon in polygons for ring in polygon]
        path = "".join(_ring(ring, height) for ring in rings)
        fill = (maps.NO_DATA, *scale.colours)[shades.get(code, 0)]
        edge = (
            'stroke="#000" stroke-width="1.6"'
            if code == chosen
            else 'stroke="#555" stroke-width=".3"'
        )
        paths.append(f'<path d="{path}" fill="{fill}" fill-rule="evenodd" {edge}/>' if path else "")
    box = f"{-WIDTH / 2} {-height / 2} {WIDTH} {height}"
    parts = [
        f'<svg y="18" width="{WIDTH}" height="{height}" viewBox="{box}">{"".join(paths)}</svg>'
    ]
    legend = zip((*scale.colours, maps.NO_DATA), (*scale.labels, "Not listed"), strict=True)
    for position, (colour, label) in enumerate(legend):
        parts.append(
            f'<rect x="{position * 70}" y="{height + 24}" width="12" height="10" fill="{colour}"/>'
        )
        parts.append(_text(position * 70 + 15, height + 33, label))
    return _svg(scale.title, height + 38, parts)


def _ring(points: np.ndarray, height: float) -> str:
    corner = np.array([WIDTH, height]) / 2
    if (points.min(axis=0) > corner).any() or (points.max(axis=0) < -corner).any():
        return ""
    points = (points * 2).round() / 2
    moved = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in moved) + "Z"
