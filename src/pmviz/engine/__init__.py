"""Studies, their keys and how they run; the store and the job runner beneath them."""
