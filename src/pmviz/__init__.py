"""PM2.5 exposure, model validation and explanation."""
