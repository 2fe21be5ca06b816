"""The providers' full records. Each module plans a fetch, and then carries it out year by year."""
