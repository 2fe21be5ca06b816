"""PM2.5 exposure, model validation and explanation. Start with `pmviz.api`."""
