"""The fixed settings of local trees, apart from their code so that reading them loads nothing."""

from pmviz.modelling.learners import Boosting

NEAREST_SITES, PAST_DAYS, LOCAL_SAMPLES, SIMILAR_SAMPLES = 40, 8, 150, 3
FOREST_TREES, FOREST_LEAST_LEAF = 50, 2
BOOSTING = Boosting(trees=40, depth=4, rate=0.15, leaves=8, least_leaf=3)
