"""Random values of a model's parameters, for a batch of candidates at once.

They are round and often 0, so that ties and equations are met by chance, and a float stands for a short fraction.
"""

import itertools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.refutation.models.structures import Parameter

Floats: TypeAlias = NDArray[np.float64]
Sizes: TypeAlias = tuple[int, ...]

_SIZES = np.array([1, 1, 1, 1, 1, 1, 2, 2, 2, 1 / 2, 1 / 2, 1 / 2, 3, 1 / 4, 4, 3 / 2, 1 / 3, 3 / 4, 1 / 10, 10])
_BIASES = np.array([1 / 2] * 8 + [1 / 4, 3 / 4, 1 / 3, 2 / 3, 1 / 5, 4 / 5, 1 / 10, 9 / 10, 1 / 100])
_PAIRS = np.array([(0, 1), (-1, 1), (0, 1), (-1, 1), (1, 2), (1, 0), (0, 2), (0, -1)])
_UNITS = np.array([1.0, 1.0, -1.0])
_FACTORS = np.array([2, 1 / 2, -1, 3 / 2, 2 / 3, 4, 1 / 4])


class Draws:
    """Each array that it gives has a first axis of `count` candidates."""

    def __init__(self, rng: np.random.Generator, count: int, coins: int) -> None:
        self.rng, self.count = rng, count
        self._faces = (np.arange(2**coins) >> np.arange(coins)[:, None]) & 1
        self._sparsity = rng.choice([0.1, 0.3, 0.3, 0.6], count)
        self._is_pure, self._is_orderly = rng.random(count) < 0.4, rng.random(count) < 0.2
        self._pair, self._turns = self._pick(_PAIRS, ()), itertools.count()

    def of(self, parameter: Parameter, sizes: Sizes) -> Floats:
        match parameter.kind:
            case "positive":
                return self._pick(_SIZES, sizes)
            case "unit":
                return np.where(self._chance(0.6, (1,) * len(sizes)), self._pick(_UNITS, sizes), self.numbers(sizes))
            case "minor":
                return np.where(self._lead(self._is_pure, len(sizes)), 0, self.numbers(sizes))
            case "law":
                return self._law()
            case "random":
                return self._settled(self._random(sizes, parameter.members), parameter.members)
            case "subsets":
                return self._pick(np.array([0.0, 1.0, 1.0]), sizes)
            case "simplex":
                weights = self._pick(np.array([1.0, 1, 1, 2, 3, 9]), sizes)
                return np.asarray(weights / weights.sum(-1, keepdims=True))
            case "symmetric" | "graphs":
                is_graph = parameter.kind == "graphs"
                upper = np.triu(self._pick(np.arange(2.0), sizes) if is_graph else self.numbers(sizes), int(is_graph))
                return upper + np.triu(upper, 1).mT
            case "positive_definite" | "positive_semidefinite":
                factor = np.round(self.numbers(sizes)).clip(-2, 2)
                return np.asarray(factor @ factor.mT + (parameter.kind == "positive_definite") * np.eye(sizes[-1]))
        whole = (1,) * len(sizes)
        values = (
            np.where(self._chance(0.2, whole), self.numbers(whole), self.numbers(sizes)) if sizes else self.numbers(())
        )
        return self._settled(values, parameter.members)

    def numbers(self, sizes: Sizes) -> Floats:
        signed = self._pick(_SIZES, sizes) * np.where(self._chance(0.3, sizes), -1, 1)
        return np.where(self.rng.random((self.count, *sizes)) < self._lead(self._sparsity, len(sizes)), 0, signed)

    def changed(self, parameter: Parameter, values: Floats, fresh: Floats) -> Floats:
        """Values near these: the `fresh` ones, rescaled, or with a member or a few entries changed."""
        sizes = values.shape[1:]
        if parameter.kind not in ("reals", "positive", "random", "unit", "minor"):
            return fresh
        whole = (1,) * len(sizes)
        scaled = values * self._pick(_FACTORS[_FACTORS > 0] if parameter.kind == "positive" else _FACTORS, whole)
        members = sizes[: parameter.members] + whole[parameter.members :]
        some_members, some_entries = (self._chance(1.5 / np.prod(part), part) for part in (members, sizes))
        options = (
            fresh,
            scaled,
            np.where(some_members, fresh, values),
            np.where(some_entries, fresh if parameter.kind == "positive" else self.numbers(whole), values),
            np.where(some_entries, scaled, values),
        )
        return np.stack(options)[self.rng.integers(0, len(options), self.count), np.arange(self.count)]

    def _pick(self, options: Floats, sizes: Sizes) -> Floats:
        return options[self.rng.integers(0, len(options), (self.count, *sizes))]

    def _chance(self, probability: float, sizes: Sizes) -> NDArray[np.bool_]:
        return self.rng.random((self.count, *sizes)) < probability

    @staticmethod
    def _lead(values: NDArray[Any], axes: int) -> NDArray[Any]:
        return values.reshape(values.shape + (1,) * axes)

    def _law(self) -> Floats:
        """The outcomes are those of independent coins, which are often alike."""
        coins = len(self._faces)
        biases = np.where(self._chance(0.6, (1,)), self._pick(_BIASES, (1,)), self._pick(_BIASES, (coins,)))[..., None]
        return np.asarray(np.where(self._faces, biases, 1 - biases).prod(1))

    def _random(self, sizes: Sizes, members: int) -> Floats:
        """Mostly, each member takes two values, by a coin of its own or by one that it shares, or by two coins.

        In the orderly candidates, all variables take the same two values, and each takes the next coin.
        """
        rng, faces, whole = self.rng, self._faces, (1,) * len(sizes)
        each, is_orderly = (*sizes[:members], 1, *sizes[members + 1 :]), self._lead(self._is_orderly, len(sizes))
        events = np.vstack([faces, faces ^ np.roll(faces, 1, 0), faces & np.roll(faces, 1, 0), 0 * faces[:1]])
        strides = (rng.choice([0, 1, 1, 1], (self.count, *whole)) * axis for axis in np.indices(each, sparse=True))
        first = np.where(is_orderly, next(self._turns), rng.integers(0, len(faces), (self.count, *whole)))
        in_turn, at_random = (first + sum(strides)) % len(faces), rng.integers(0, len(events), (self.count, *each))
        chosen = np.where(is_orderly | self._chance(0.5, whole), in_turn, at_random)
        happens = events[chosen, self._lead(np.arange(faces.shape[1]), len(sizes) - members - 1)]
        own, style = self._pick(_PAIRS, whole), np.where(is_orderly, 0, rng.integers(1, 4, (self.count, *whole)))
        low, high = (
            np.choose(
                style,
                [self._lead(self._pair[:, end], len(sizes)), own[..., end], self.numbers(whole), self.numbers(each)],
            )
            for end in (0, 1)
        )
        return np.where(self._chance(0.2, whole) & ~is_orderly, self.numbers(sizes), np.where(happens, high, low))

    def _settled(self, values: Floats, members: int) -> Floats:
        """The families, of which some repeat one member, or are 0, from some place on."""
        for axis in range(1, members + 1):
            whole, length = (1,) * (values.ndim - 1), values.shape[axis]
            places = self._lead(np.arange(length), values.ndim - axis - 1)
            last = self.rng.integers(0, 2 * length, (self.count, *whole))
            member = np.moveaxis(values, axis, 1)[np.arange(self.count), np.minimum(last.ravel(), length - 1)]
            values = np.where(places >= last, np.expand_dims(member, axis) * self._chance(0.6, whole), values)
        return values
