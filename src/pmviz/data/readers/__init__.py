"""One reader a source. Each returns µg/m³, latitude ascending, and NaN for missing."""
