"""Variables, metrics, zones, standards and groups of countries: one table each."""
