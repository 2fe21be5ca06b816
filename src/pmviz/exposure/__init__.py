"""Population weights, and the figures for places that follow from them."""
