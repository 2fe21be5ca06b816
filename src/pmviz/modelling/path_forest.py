"""A random forest for one prediction: each tree grows only the branch that the target follows.

A whole tree costs a pass over the samples at every level. One branch halves its samples as it
goes, and gives that target the same prediction.
"""

import numba
import numpy as np

from pmviz.modelling.local_settings import FOREST_LEAST_LEAF


@numba.njit(cache=True, nogil=True)
def predict(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, target: np.ndarray, trees: int, seed: int
) -> tuple[float, np.ndarray]:
    """The prediction, and the squared error that each feature's splits removed on the way."""
    np.random.seed(seed)  # noqa: NPY002 (numba keeps this state for each thread)
    samples, features = x.shape
    by_value = np.empty((features, samples), np.int64)
    for feature in range(features):
        by_value[feature] = np.argsort(x[:, feature])
    gains, total = np.zeros(features), 0.0
    order, weight = np.empty_like(by_value), np.empty(samples)
    for _ in range(trees):
        weight[:] = 0
        for _ in range(samples):
            drawn = np.random.randint(samples)  # noqa: NPY002
            weight[drawn] += weights[drawn]
        order[:] = by_value
        size = _keep(order, samples, weight > 0)
        while True:
            feature, threshold, gain = _best_split(x, y, weight, order, size)
            if feature < 0:
                break
            gains[feature] += gain
            size = _keep(
                order, size, (x[:, feature] <= threshold) == (target[feature] <= threshold)
            )
        leaf = order[0, :size]
        total += (weight[leaf] * y[leaf]).sum() / weight[leaf].sum()
    return total / trees, gains


@numba.njit(cache=True, nogil=True)
def _keep(order: np.ndarray, size: int, wanted: np.ndarray) -> int:
    """Move the wanted samples to the front of every feature's order, and count them."""
    kept = 0
    for row in order:
        kept = 0
        for position in range(size):
            if wanted[row[position]]:
                row[kept] = row[position]
                kept += 1
    return kept


@numba.njit(cache=True, nogil=True)
def _best_split(
    x: np.ndarray, y: np.ndarray, weight: np.ndarray, order: np.ndarray, size: int
) -> tuple[int, float, float]:
    whole_weight = whole_sum = 0.0
    for sample in order[0, :size]:
        whole_weight += weight[sample]
        whole_sum += weight[sample] * y[sample]
    best, threshold, best_gain = -1, 0.0, 1e-12 * whole_weight
    first = np.random.randint(len(order))  # noqa: NPY002 (so that no feature wins every tie)
    for step in range(len(order)):
        feature = (first + step) % len(order)
        left_weight = left_sum = 0.0
        for position in range(size - FOREST_LEAST_LEAF):
            sample, following = order[feature, position], order[feature, position + 1]
            left_weight += weight[sample]
            left_sum += weight[sample] * y[sample]
            right_weight = whole_weight - left_weight
            splits = (
                position + 1 >= FOREST_LEAST_LEAF and x[sample, feature] < x[following, feature]
            )
            if splits and right_weight > 1e-9 * whole_weight:
                gap = left_sum / left_weight - (whole_sum - left_sum) / right_weight
                gain = gap * gap * left_weight * right_weight / whole_weight
                if gain > best_gain * (1 + 1e-9):
                    best, best_gain = feature, gain
                    threshold = (x[sample, feature] + x[following, feature]) / 2
    return best, threshold, best_gain


@numba.njit(cache=True, nogil=True)
def most_similar(x: np.ndarray, target: np.ndarray, count: int) -> np.ndarray:
    """The positions of the rows nearest to the target; of equals, the latest."""
    found, distances = np.full(count, -1), np.full(count, np.inf)
    for row in range(len(x) - 1, -1, -1):
        distance = 0.0
        for feature in range(len(target)):
            distance += (x[row, feature] - target[feature]) ** 2
        if distance < distances[-1]:
            slot = np.searchsorted(distances, distance, side="right")
            found[slot + 1 :] = found[slot:-1].copy()
            distances[slot + 1 :] = distances[slot:-1].copy()
            found[slot], distances[slot] = row, distance
    return found[found >= 0]
