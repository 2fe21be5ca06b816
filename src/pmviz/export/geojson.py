"""Values by place as GeoJSON: countries with their simplified outlines, sites as points."""

import json

import pandas as pd

from pmviz.data import outlines
from pmviz.data.provenance import Provenance
from pmviz.errors import PmvizError


def to_geojson(table: pd.DataFrame, provenance: Provenance, regions: dict | None = None) -> bytes:
    """`regions` are the features of a user's own places, by code."""
    import shapely

    shapes = regions or outlines.display_features(provenance.dataset.world)

    def geometry(row: dict) -> dict | None:
        if "lat" in row:
            return {"type": "Point", "coordinates": [row["lon"], row["lat"]]}
        if row["code"] not in shapes:
            return None
        outline = shapely.geometry.shape(shapes[row["code"]]["geometry"])
        return shapely.orient_polygons(outline).__geo_interface__  # as RFC 7946 asks

    rows = json.loads(table.to_json(orient="records"))
    features = [{"type": "Feature", "properties": row, "geometry": geometry(row)} for row in rows]
    if not any(feature["geometry"] for feature in features):
        raise PmvizError("GeoJSON is written only for countries and sites. Use .csv or .xlsx.")
    collection = {"type": "FeatureCollection", "metadata": provenance.notes(), "features": features}
    return json.dumps(collection, ensure_ascii=False, separators=(",", ":")).encode()
