import io

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from PIL import Image

from pmviz import api
from pmviz.figures import chart, colours, images, maps
from pmviz.store import ClassMap


def test_plain_data_means_what_plotlys_own_classes_would():
    properties = {
        "x": pd.Series([1.5, 2]),
        "marker_color": "red",
        "marker_line_width": 2,
        "error_y": {"array": [1, 2]},
    }
    assert go.Bar(chart.trace("bar", **properties)) == go.Bar(**properties)


def test_changing_a_layout_keeps_its_neighbours_and_spares_the_original():
    first = chart.chart([], "Title", x="Days")
    second = first.with_layout(xaxis_title_font_size=9)
    assert second.layout["xaxis"]["title"] == {"text": "Days", "font": {"size": 9}}
    assert first.layout["xaxis"]["title"] == {"text": "Days"}


def test_a_name_on_an_axis_stays_text():
    assert chart.axis_label("<b>Lower</b>") == "&lt;b&gt;Lower&lt;/b&gt;"


def shades(values, scale):
    """Each of a row of cells, as it is printed without colour."""
    grid = ClassMap.of(np.array([values], float), (0, 0, len(values), 1), scale.edges)
    picture = np.asarray(Image.open(io.BytesIO(images.png(grid, scale))).convert("L"))
    return np.split(picture, len(values), axis=1)


def test_a_fall_and_a_rise_differ_by_more_than_hue():
    fall, flat, rise = shades([-2, 0, 2], colours.TREND)
    assert [len(np.unique(cell)) for cell in (fall, flat, rise)] == [2, 1, 1]


def test_each_category_of_a_map_has_its_own_texture():
    scale = colours.Scale.of_categories("Zone", dict(list(colours.ZONE.items())[:5]))
    textures = {(cell == cell.max())[:20, :20].tobytes() for cell in shades(range(5), scale)}
    assert len(textures) == 5


def test_a_region_across_the_date_line_is_framed_the_short_way(offline):
    west, _, east, _ = maps.focus_on_all(api.rank(region="Oceania"))
    assert 110 < west < 116 and 210 < east < 220  # Australia to Tahiti
