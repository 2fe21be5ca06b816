"""A made-up planet, generated from a seed, on which the cause of every value is known."""
