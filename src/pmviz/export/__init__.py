"""Files that explain themselves when they are forwarded."""
