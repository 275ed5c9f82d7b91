"""A formula as a Python function, so that no one has to retype a gradient. No code is generated or executed."""

import inspect
import keyword
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import mpmath
import numpy as np

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.evidence.einsum import evaluate_in_floats
from mfproofs.evidence.expressions import centre, certain_values
from mfproofs.evidence.precision import checked_digits
from mfproofs.evidence.specification import Derived, Specification, as_derived
from mfproofs.refutation.sampling.sizes_and_indices import Layouts
from mfproofs.terms.analysis import Integral, Product
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import TRUE, Expr, Member, Named, Sym, conjuncts

_SPARE_BITS, _DOUBLE = 10_000, 50


def to_function(
    formula: object, *parameters: str, digits: int | None = None, let: object = None, assume: object = ()
) -> Callable[..., Any]:
    """A function of NumPy arrays that computes `formula`, or one that returns mpmath numbers with `digits` digits.

    `parameters` name its inputs, which may be `let` names, and by default are in alphabetical order. Sizes are read
    off the arrays. Free indices that are not parameters are the axes of the result, in the order assumed. An array
    passed for a number gives a result for each of its entries.

    >>> centred = to_function("x[i] - sum(x[j] for j in range(n))/n", assume="i in range(n)")
    >>> centred([1, 2, 6])
    array([-2., -1.,  3.])
    """
    if not all(isinstance(name, str) for name in parameters):
        raise ClaimError('Name each parameter by a string of its own, as in `to_function("x", "y")`.')
    compiled = _Compiled(
        as_derived(formula, assume, let, None), parameters, None if digits is None else checked_digits(digits)
    )
    signature = inspect.Signature(
        [inspect.Parameter(_identifier(name), inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in compiled.parameters]
    )

    def function(*args: Any, **keywords: Any) -> Any:
        try:
            values = signature.bind(*args, **keywords).arguments.values()
        except TypeError as error:
            raise ClaimError(f"The function of this formula takes {signature}: {error}.") from None
        return compiled.at(dict(zip(compiled.parameters, values, strict=True)))

    vars(function)["__signature__"] = signature
    return function


class _Compiled:
    def __init__(self, formula: Derived, parameters: tuple[str, ...], digits: int | None) -> None:
        specification = Specification.of(formula, parameters)
        self._digits, self._problem = digits, specification.problem
        self._tree = _with_inputs(specification.tree, parameters)
        self._mask = None if specification.where is TRUE else specification.mask
        self._integers = _integers(self._problem)
        self._lengths = _lengths(replace(self._problem, claim=self._tree))
        measured = {size for (name, _), (size, _) in self._lengths.items() if name in (parameters or self._tree.free)}
        self.parameters = parameters or tuple(sorted(self._tree.free - measured))
        if missing := self._tree.free - measured - set(self.parameters):
            raise ClaimError(f"The formula also depends on {', '.join(sorted(missing))}: name each as a parameter.")
        # A name that a derivative has lost is still one of its arguments.
        known = specification.names | specification.definitions.keys() | formula.problem.claim.free
        if len(known & set(parameters)) < len(parameters):
            raise ClaimError(f"The parameters must be different names of the formula: {', '.join(sorted(known))}.")

    def at(self, arguments: Mapping[str, Any]) -> Any:
        point = {name: self._array(name, value) for name, value in arguments.items()}
        sizes = self._sizes(point)
        spread = [name for name, value in point.items() if value.ndim and name not in self._problem.ranks]
        outer = _broadcast({name: point[name].shape for name in spread})
        columns = {name: np.broadcast_to(point[name], outer).ravel() for name in spread}
        try:
            rows = ({name: column[k] for name, column in columns.items()} for k in range(math.prod(outer)))
            if self._digits:
                values = np.array([self._to_digits(point | sizes | row, self._digits) for row in rows], object)
            elif not self._tree.kinds.isdisjoint((Integral, Product)):
                values = np.array([self._rounded(point | sizes | row) for row in rows])
            elif spread:
                batch = {name: value[None] for name, value in point.items()} | sizes | columns
                values = np.array(evaluate(self._tree, batch, FLOATS, self._problem, batch=True))
            else:
                values = np.array([evaluate_in_floats(self._tree, point | sizes, self._problem)])
            if self._mask is not None:
                mask = np.asarray(evaluate_in_floats(self._mask, point | sizes, self._problem))
                values[:, mask == 0] = np.nan
        except Unsupported as reason:
            raise ClaimError(f"The formula cannot be computed: {reason}.") from None
        return values.reshape(outer + values.shape[1:])[()]

    def _array(self, name: str, value: Any) -> Any:
        dense = value.toarray() if hasattr(value, "toarray") else value
        try:
            array = np.asarray(Balls().convert(dense), object) if self._digits else np.asarray(dense, float)
        except (TypeError, ValueError, OverflowError):
            raise ClaimError(f"`{name}` must be a number or an array of numbers, not {value!r:.80}.") from None
        if array.ndim != self._problem.ranks.get(name, array.ndim):
            raise ClaimError(f"`{name}` needs {self._problem.ranks[name]} axes, but it has the shape {array.shape}.")
        if name in self._integers and not all(float(entry).is_integer() for entry in array.flat):
            raise ClaimError(f"`{name}` must be a whole number, not {value!r:.80}.")
        return array

    def _sizes(self, point: Point) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for (name, axis), (size, offset) in self._lengths.items():
            if name in point:
                found = point[name].shape[axis] - offset
                if (earlier := sizes.setdefault(size, point.get(size, found))) != found:
                    raise ClaimError(f"{size} is {earlier}, but `{name}` has the shape {point[name].shape}.")
        return {size: int(value) for size, value in sizes.items()}

    def _rounded(self, point: Point) -> Any:
        """Floats only guess an integral or a series, so it is enclosed. Where it does not exist, it is `nan`."""
        if all(np.isfinite(value).all() for value in point.values()):
            balls = certain_values(self._tree, point, self._problem, _DOUBLE, _DOUBLE + _SPARE_BITS)
            if balls is not None:
                return np.asarray(np.frompyfunc(float, 1, 1)(balls), float)
        return np.nan * evaluate_in_floats(self._tree, point, self._problem)

    def _to_digits(self, point: Point, digits: int) -> Any:
        bits = mpmath.libmp.dps_to_prec(digits)
        balls = certain_values(self._tree, point, self._problem, bits, bits + _SPARE_BITS)
        if balls is None:
            raise ClaimError("The formula is undefined at these arguments.")
        return np.frompyfunc(lambda ball: mpmath.mpf(centre(ball), prec=bits), 1, 1)(balls)


def _with_inputs(tree: Expr, names: Collection[str]) -> Expr:
    """The tree, with each of the `let` names that are to be passed in as a variable."""
    if Named not in tree.kinds:
        return tree
    if isinstance(tree, Named) and tree.name in names and not tree.brackets:
        return Sym(tree.name)
    return tree.map(lambda child: _with_inputs(child, names))


def _lengths(problem: Problem) -> dict[tuple[str, int], tuple[str, int]]:
    """For each axis of an array whose length is a size plus a constant, those two, read off two layouts."""
    layouts, generator = Layouts(replace(problem, assumptions=_declarations(problem))), np.random.default_rng(0)
    count, indices = len(layouts.sizes), [0] * len(layouts.indices)
    first = layouts.near([4] * count, indices, generator)
    # Each size grows by its own amount, so an axis's growth tells which it follows.
    second = layouts.near(range(5, 5 + 7 * count, 7), indices, generator)
    if not (first and second):
        return {}
    before, after = (
        {name: np.shape(v) for name, v in each.values.items()} | dict(each.shapes) for each in (first, second)
    )
    return {
        (name, axis): (size, length - first.values[size])
        for name in before
        for axis, length in enumerate(before[name])
        for size in layouts.sizes
        if after[name][axis] - length == second.values[size] - first.values[size]
    }


def _integers(problem: Problem) -> set[str]:
    members = (fact for hypothesis in problem.hypotheses for fact in conjuncts(hypothesis) if isinstance(fact, Member))
    return {
        fact.element.name for fact in members if fact.space in ("integers", "range") and isinstance(fact.element, Sym)
    }


def _broadcast(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"`{name}` has {shape}" for name, shape in shapes.items())
        raise ClaimError(f"The shapes of the arguments do not fit each other: {listed}.") from None


def _declarations(problem: Problem) -> tuple[Expr, ...]:
    return tuple(Member(Sym(name), "reals", shape) for name, shape in problem.shapes.items())


def _identifier(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name
