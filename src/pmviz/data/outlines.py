"""Country outlines: Natural Earth's, from scripts/convert_outlines.py, or the sandbox's."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from pmviz import environment
from pmviz.data.catalogue import EARTH
from pmviz.data.sandbox import geography
from pmviz.engine.study import constants_of

if TYPE_CHECKING:
    import geopandas

DETAILED = environment.SHIPPED_DATA / "outlines" / "detailed.parquet"
DISPLAY = environment.SHIPPED_DATA / "outlines" / "display.geojson"


@dataclass(frozen=True)
class Outlines:
    """The outlines used for weighting, as an input to a study."""

    is_upload: ClassVar[bool] = False
    world: str = EARTH

    @property
    def key(self) -> str:
        return _checksum() if self.world == EARTH else constants_of(geography.shapes)

    def load(self) -> "geopandas.GeoDataFrame":
        import geopandas

        if self.world == EARTH:
            return geopandas.read_parquet(DETAILED)
        shapes = geography.shapes()
        return geopandas.GeoDataFrame(
            {"code": list(shapes)}, geometry=list(shapes.values()), crs=4326
        )


@cache
def _checksum() -> str:
    return hashlib.sha256(DETAILED.read_bytes()).hexdigest()


@cache
def display_features(world: str = EARTH) -> dict[str, dict[str, Any]]:
    """Simplified GeoJSON features by code. `focus` bounds a country without its far islands."""
    if world == EARTH:
        features = json.loads(DISPLAY.read_bytes())["features"]
        return {feature["properties"]["code"]: feature for feature in features}
    return {
        code: {
            "type": "Feature",
            "properties": {"code": code, "focus": shape.bounds},
            "geometry": shape.__geo_interface__,
        }
        for code, shape in geography.shapes().items()
    }
