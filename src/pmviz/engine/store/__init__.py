"""Datasets, results and models by content key."""

from pmviz.engine.store.classmap import ClassMap
from pmviz.engine.store.layers import Store
from pmviz.engine.store.result import Result

__all__ = ["ClassMap", "Result", "Store"]
