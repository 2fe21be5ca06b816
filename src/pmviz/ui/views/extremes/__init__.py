"""The Extremes page."""
