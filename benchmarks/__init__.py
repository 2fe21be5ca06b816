"""Measured speed. Run `python -m benchmarks`, or name some: `python -m benchmarks pages`."""
