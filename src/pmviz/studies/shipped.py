"""The results that travel with pmviz, so that every page opens at once and offline."""

from pathlib import Path

from pmviz import environment
from pmviz.store.layers import Layer, Store
from pmviz.studies.base import Study, about, run
from pmviz.studies.explanations import Dominance, Explanations
from pmviz.studies.exposure import Exposure
from pmviz.studies.loco import Loco
from pmviz.vocabulary.variables import FEATURE_SETS


def studies() -> list[Study]:
    """Upstream studies come first."""
    runs = [Loco(features=features) for features in FEATURE_SETS]
    return [Exposure(), *runs, *map(Explanations, runs), *map(Dominance, runs)]


def build(root: Path = environment.APP_ROOT, *, only_missing: bool = False) -> list[str]:
    """Compute the shipped results into data/ and models/, drop stale ones, and name the new."""
    shipped = Layer.shipped(root)
    store = Store(shipped, Layer.under(environment.home()))
    built = []
    for study in studies():
        if not (only_missing and shipped.get(study.key)):
            shipped.put(study.key, run(study, store, fresh=True), about(study))
            built.append(study.key)
    shipped.keep_only({study.key for study in studies()})
    return built
