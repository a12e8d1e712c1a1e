"""Inference for small networks and boosted trees, from plain arrays."""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Arrays = Mapping[str, NDArray[Any]]


class Network:
    """Dense layers `NAME.w0`, `NAME.b0`, `NAME.w1` and so on, with tanh between them."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        further = takewhile(lambda layer: f"{name}.w{layer}" in arrays, count(1))
        *self._hidden, self._last = [
            (arrays[f"{name}.w{layer}"].astype(float), arrays[f"{name}.b{layer}"].astype(float))
            for layer in (0, *further)
        ]

    def __call__(self, inputs: ArrayLike) -> Any:
        """A row of outputs for a row of inputs, or a matrix for a matrix."""
        for weights, bias in self._hidden:
            inputs = np.tanh(np.dot(inputs, weights) + bias)
        weights, bias = self._last
        return np.dot(inputs, weights) + bias


class Trees:
    """A sum of trees, whose nodes are numbered together. Both children of a leaf are the leaf itself."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._roots, self._feature = (arrays[f"{name}.{key}"].astype(np.intp) for key in ("roots", "feature"))
        self._children = arrays[f"{name}.children"].astype(np.intp).ravel()  # Left, then right.
        self._threshold, self._value = arrays[f"{name}.threshold"], arrays[f"{name}.value"]
        self._base, self._depth = float(arrays[f"{name}.base"]), int(arrays[f"{name}.depth"])
        nodes, links = len(self._value), np.concatenate([self._roots, self._children])
        if not (
            len(self._feature) == len(self._threshold) == len(self._children) / 2 == nodes
            and 0 <= links.min() <= links.max() < nodes
            and 0 <= self._feature.min() <= self._feature.max() < len(arrays["lowest"])
            and 0 <= self._depth <= 64
        ):
            raise ValueError(f"the trees of {name} are malformed")

    def __call__(self, inputs: ArrayLike) -> float:
        """For one row of inputs. All trees descend a level at a time."""
        row, nodes = np.asarray(inputs), self._roots
        for _ in range(self._depth):
            nodes = self._children[nodes + nodes + (row[self._feature[nodes]] > self._threshold[nodes])]
        return self._base + float(self._value[nodes].sum())
