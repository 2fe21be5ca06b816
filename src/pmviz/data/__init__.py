"""The catalogue, downloads, readers, and the grids and outlines that they yield."""
