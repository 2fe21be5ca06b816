"""Source data, made ready for the studies. None of it ships."""
