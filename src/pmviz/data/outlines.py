"""Country outlines from Natural Earth, as scripts/convert_outlines.py wrote them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from pmviz import environment

if TYPE_CHECKING:
    import geopandas

DETAILED = environment.SHIPPED_DATA / "outlines" / "detailed.parquet"
DISPLAY = environment.SHIPPED_DATA / "outlines" / "display.geojson"


@dataclass(frozen=True)
class Outlines:
    """The outlines used for weighting, as an input to a study."""

    @property
    def key(self) -> str:
        return _checksum()

    def load(self) -> "geopandas.GeoDataFrame":
        import geopandas

        return geopandas.read_parquet(DETAILED)


@cache
def _checksum() -> str:
    return hashlib.sha256(DETAILED.read_bytes()).hexdigest()


@cache
def display_features() -> dict[str, dict[str, Any]]:
    """Simplified GeoJSON features by code. `focus` bounds a country without its far islands."""
    features = json.loads(DISPLAY.read_bytes())["features"]
    return {feature["properties"]["code"]: feature for feature in features}
