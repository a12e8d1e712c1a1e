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

    def each(self, rows: NDArray[Any]) -> list[float]:
        """The first output for each row. Its last bits would depend on the other rows in a plain product."""
        stack = rows[:, None, :]
        for weights, bias in self._hidden:
            stack = np.tanh(stack @ weights + bias)
        weights, bias = self._last
        outputs: list[float] = (stack @ weights + bias)[:, 0, 0].tolist()
        return outputs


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
        return self.each(np.array([inputs]))[0]

    def each(self, rows: NDArray[Any]) -> list[float]:
        """All trees descend a level at a time, for all rows."""
        cells, nodes = rows.ravel(), self._roots[None, :].repeat(len(rows), axis=0)
        starts = np.arange(0, rows.size, rows.shape[1])[:, None]
        for _ in range(self._depth):
            goes_right = cells.take(self._feature.take(nodes) + starts) > self._threshold.take(nodes)
            nodes = self._children.take(nodes + nodes + goes_right)
        outputs: list[float] = (self._base + self._value.take(nodes).sum(axis=1)).tolist()
        return outputs
