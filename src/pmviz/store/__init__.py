"""Datasets, results and models by content key."""

from pmviz.store.classmap import ClassMap
from pmviz.store.layers import Store
from pmviz.store.result import Result

__all__ = ["ClassMap", "Result", "Store"]
