"""Studies of monitoring stations: local models, six pollutants, bias correction and forecasts."""
