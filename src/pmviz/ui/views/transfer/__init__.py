"""The Climate transfer page."""
