"""Variables, zones, standards and groups of countries: one table each."""
