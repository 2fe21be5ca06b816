"""Features, splitters, learners, scores and attribution, shared by every study."""
