"""Integrals, series, limits and means under named laws, in floats at many points at once.

Each is a weighted sum along one more axis, taken twice, once more finely. Where the two differ the value is not sure,
unless it grows so that it is taken to diverge.
"""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mfproofs.documents.deciding.sampling.floats import FormulaEvaluator, NoValue
from mfproofs.evaluation.numbers.routines import special

_SPACING = 1 / 32
_NODES = np.arange(-112, 113)[:, None] * _SPACING
"""Those of the double exponential rules of Takahasi and Mori."""

_TERMS = np.arange(120.0)[:, None]
_TOLERANCE, _HUGE = 1e-6, 1e12
_INNER, _SLOPE = np.pi / 2 * np.sinh(_NODES), np.pi / 2 * np.cosh(_NODES) * _SPACING
_UNIT = 1 / (1 + np.exp(-2 * _INNER))
_UNIT_WEIGHTS = 2 * _SLOPE * _UNIT / (1 + np.exp(2 * _INNER))

_QUANTILES: dict[str, Callable[..., Any]] = {
    "Normal": lambda u, mean, variance: mean + np.sqrt(variance) * special("ndtri")(u),
    "Uniform": lambda u, low, high: low + (high - low) * u,
    "Exponential": lambda u, rate: -np.log(u) / rate,
    "Gamma": lambda u, shape, rate: special("gammainccinv")(shape, u) / rate,
    "Beta": lambda u, a, b: special("betaincinv")(a, b, u),
}
_MASSES: dict[str, Callable[..., Any]] = {
    "Bernoulli": lambda k, p: np.where(k > 1, 0, np.where(k, p, 1 - p)),
    "Binomial": lambda k, n, p: np.where(k > n, 0, special("binom")(n, k) * p**k * (1 - p) ** np.maximum(n - k, 0)),
    "Poisson": lambda k, rate: np.exp(special("xlogy")(k, rate) - rate - special("gammaln")(k + 1)),
}


class QuadratureEvaluator(FormulaEvaluator):
    """`laws` has the law of each random variable. `unsure` marks the points at which some value was not found."""

    laws: Mapping[str, ast.expr] = {}
    unsure: Any = False
    is_inside = False

    def _call(self, node: ast.Call) -> Any:
        function, first = getattr(node.func, "id", ""), node.args[0]
        if function == "integral":
            return self._integral(first, *node.args[1:])
        if function == "limit":
            return self._limit(first, *node.args[1:])
        if function in ("E", "P", "Var") and not node.keywords:
            return self._moment(function, first)
        loop = first.generators[0] if isinstance(first, ast.GeneratorExp) else None
        if function == "sum" and loop and ast.unparse(loop.iter).endswith("oo)") and not loop.ifs:
            indices = self._of(vars(loop.iter)["args"][0]) + _TERMS
            return self._summed(self._along(getattr(first, "elt", first), loop.target, indices), is_series=True)
        if function in ("sup", "inf", "argmax", "argmin") or node.keywords:
            raise NoValue
        return super()._call(node)

    def _name(self, node: ast.Name) -> Any:
        if node.id in self.laws and node.id not in self.names:
            raise NoValue
        return np.inf if node.id == "oo" else super()._name(node)

    def _subscript(self, node: ast.Subscript) -> Any:
        if getattr(node.value, "id", "") in self.laws:
            raise NoValue
        return super()._subscript(node)

    def _along(self, body: ast.expr, variable: ast.expr, values: Any) -> Any:
        """The body at each of some values, which lie along the first axis. One such binder cannot hold another."""
        if self.is_inside:
            raise NoValue
        self.is_inside, residuals, self.residuals = True, self.residuals, None
        try:
            self.work += len(values)
            return self._with({getattr(variable, "id", ""): values}, body) * np.ones_like(values)
        finally:
            self.is_inside, self.residuals = False, residuals

    def _summed(self, terms: Any, is_series: bool) -> Any:
        middle = len(terms) // 2
        core = terms[: middle // 2] if is_series else terms[middle // 2 : -middle // 2]
        is_lost = ~np.isfinite(core).all(axis=0)
        terms = np.nan_to_num(terms, nan=0, posinf=0, neginf=0)
        is_lost |= (np.abs(terms) > _HUGE).any(axis=0)
        fine, coarse = terms.sum(axis=0), terms[:middle].sum(axis=0) if is_series else 2 * terms[::2].sum(axis=0)
        return self._agreed(np.where(is_lost, np.nan, fine), coarse)

    def _agreed(self, fine: Any, coarse: Any, tolerance: float = _TOLERANCE) -> Any:
        self.tolerance = max(self.tolerance, 10 * tolerance)
        self.unsure = self.unsure | (np.abs(fine - coarse) > tolerance * (np.abs(fine) + 1e-2))
        return fine

    def _integral(self, body: ast.expr, variable: ast.expr, start: ast.expr, stop: ast.expr) -> Any:
        low, high = self._of(start), self._of(stop)
        if np.isinf(low).all() and np.isinf(high).all():
            points, weights = np.sinh(_INNER), np.cosh(_INNER) * _SLOPE * np.sign(high)
        elif np.isinf(low).all() or np.isinf(high).all():
            near, far, sign = (low, high, 1) if np.isinf(high).all() else (high, low, -1)
            points, weights = near + np.sign(far) * np.exp(_INNER), sign * np.sign(far) * np.exp(_INNER) * _SLOPE
        else:
            points, weights = low + (high - low) * _UNIT, (high - low) * _UNIT_WEIGHTS
        return self._summed(self._along(body, variable, points) * weights, is_series=False)

    def _limit(self, body: ast.expr, variable: ast.expr, target: ast.expr, side: ast.expr | None = None) -> Any:
        point, steps = self._of(target), np.array([[1e-6], [1e-5]])
        steps = -steps if side and self._of(side) == "-" else steps
        values = self._along(body, variable, np.sign(point) / steps if np.isinf(point).all() else point + steps)
        self.unsure = self.unsure | ~np.isfinite(values[0])
        return self._agreed(values[0], values[1], tolerance=3e-4)

    def _moment(self, function: str, body: ast.expr) -> Any:
        variables = {node.id: node for node in ast.walk(body) if isinstance(node, ast.Name) and node.id in self.laws}
        law = self.laws[min(variables)] if len(variables) == 1 else None
        if not isinstance(law, ast.Call):
            raise NoValue
        kind, variable = getattr(law.func, "id", ""), variables[min(variables)]
        parameters = [self._of(each) for each in (*law.args, *(keyword.value for keyword in law.keywords))]
        is_discrete = kind in _MASSES
        weights = _MASSES[kind](_TERMS, *parameters) if is_discrete else _UNIT_WEIGHTS
        # A mean within a mean is a constant.
        was_inside, self.is_inside = self.is_inside, self.is_inside and variable.id not in self.names
        values = self._along(body, variable, _TERMS if is_discrete else _QUANTILES[kind](_UNIT, *parameters))
        self.is_inside = was_inside
        mean = self._summed(values * weights, is_discrete)
        return self._summed((values - mean) ** 2 * weights, is_discrete) if function == "Var" else mean
