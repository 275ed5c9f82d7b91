"""SymPy expressions as claim language, so that they pass through the same reader and the same limits as text.

What SymPy did while the expression was built, such as cancelling `x/x`, cannot be undone here. An assumption of a
symbol is either carried over or refused, never dropped.
"""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from mfproofs.errors import ClaimError
from mfproofs.language.input_limits import DEPTH, LENGTH, LITERAL, TOO_DEEP, TOO_LARGE
from mfproofs.language.source import Source, shortened
from mfproofs.language.tokenizer import tokens
from mfproofs.terms.operators import OPERATORS
from mfproofs.terms.tree import Call

CONSTANTS = {"pi": sympy.pi, "E": sympy.E, "EulerGamma": sympy.EulerGamma, "oo": sympy.oo}
_NAMED_ALIKE = (name for name in OPERATORS[Call] if isinstance(getattr(sympy, name, None), type))
FUNCTIONS = {name: getattr(sympy, name) for name in _NAMED_ALIKE if name != "betainc"} | {
    "ceil": sympy.ceiling,
    "lambertw": sympy.LambertW,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "delta": sympy.KroneckerDelta,
}
"""The functions that SymPy has too. The others are written out by their definitions."""

_CONSTANTS = {value: name for name, value in CONSTANTS.items()} | {
    -sympy.oo: "(-oo)",
    sympy.true: "True",
    sympy.false: "False",
}
_CALLS = {function: name for name, function in FUNCTIONS.items()} | {
    sympy.Trace: "trace",
    sympy.Determinant: "det",
    sympy.Inverse: "inv",
    sympy.Identity: "eye",
    sympy.OneMatrix: "ones",
}
_JOINED = {
    sympy.Add: " + ",
    sympy.MatAdd: " + ",
    sympy.Mul: "*",
    sympy.HadamardProduct: "*",
    sympy.Pow: "**",
    sympy.And: " and ",
    sympy.Or: " or ",
}
_PROPERTIES = {
    "integer": "{} in integers",
    "even": "{}/2 in integers",
    "odd": "({} + 1)/2 in integers",
    "noninteger": "{} not in integers",
    "zero": "{} == 0",
    "positive": "{} > 0",
    "negative": "{} < 0",
    "nonnegative": "{} >= 0",
    "nonpositive": "{} <= 0",
    "nonzero": "{} != 0",
}


def translate(expr: Any, label: str) -> tuple[str, dict[str, tuple[str, ...]]]:
    """The text of `expr`, and for each of its free names, the assumptions that its symbol carries."""
    translator = _Translator(label)
    return translator.text(expr, {}), translator.assumptions


class _Translator:
    def __init__(self, label: str) -> None:
        self._label = label
        self._depth = self._steps = 0
        self._owners: dict[str, Any] = {}
        self.assumptions: dict[str, tuple[str, ...]] = {}

    def _error(self, message: str) -> ClaimError:
        return ClaimError(f"In {self._label}: {message}")

    def text(self, expr: Any, bound: dict[Any, str]) -> str:
        """Text that can stand as an operand anywhere. `bound` has the indices of the sums around it."""
        self._depth, self._steps = self._depth + 1, self._steps + 1
        if self._depth > DEPTH or self._steps > LENGTH:
            raise self._error(TOO_DEEP if self._depth > DEPTH else TOO_LARGE)
        text = self._leaf(expr, bound) or self._binder(expr, bound) or self._compound(expr, bound)
        self._depth -= 1
        return text

    def _leaf(self, expr: Any, bound: dict[Any, str]) -> str | None:
        if isinstance(expr, (sympy.Symbol, sympy.Idx, sympy.IndexedBase, sympy.MatrixSymbol)):
            return bound.get(expr) or self._free(expr)
        if isinstance(expr, sympy.Rational):
            if max(abs(expr.p), expr.q) >= 10**LITERAL:
                raise self._error(f"a number may have at most {LITERAL:,} digits.")
            return str(expr) if expr.q == 1 and expr.p >= 0 else f"({expr})"
        if isinstance(expr, sympy.Float):
            is_double = sympy.Float(float(expr)) == expr
            return f"({float(expr)!r})" if is_double else f"({expr})"
        return None if expr.args else _CONSTANTS.get(expr)

    def _name(self, typed: str) -> str:
        plain = typed.translate({ord(sign): None for sign in "\\{}"})
        found = tokens(Source(plain, f"a SymPy name in {self._label}"))
        if len(found) != 2 or found[0].kind != "name" or found[0].place.text != plain:
            raise self._error(f"`{shortened(typed)}` is not a name of letters, digits and underscores. Rename it.")
        return found[0].text

    def _free(self, symbol: Any) -> str:
        name = self._name(symbol.name)
        if name in _CONSTANTS.values() and not isinstance(symbol, sympy.IndexedBase):
            raise self._error(f"the symbol `{name}` has the name of a constant. Rename it.")
        if name not in self._owners:
            self._owners[name] = symbol
            self.assumptions[name] = tuple(self._carried(symbol, name))
        if self._owners[name] != symbol:
            raise self._error(f"two different symbols are both called `{name}`. Use one, or rename the other.")
        return name

    def _carried(self, symbol: Any, name: str) -> Iterator[str]:
        if isinstance(symbol, sympy.Idx):
            if symbol.upper is None:
                yield f"{name} in integers"
            else:
                yield f"{name} in range({self.text(symbol.lower, {})}, {self.text(symbol.upper + 1, {})})"
            return
        if shape := getattr(symbol, "shape", None):
            yield f"{name} in reals({', '.join(self.text(size, {}) for size in shape)})"
        known = {key: value for key, value in symbol.assumptions0.items() if value is not None}
        stated = {"real": True}
        for key, statement in _PROPERTIES.items():
            is_implied = sympy.Dummy(**stated).assumptions0.get(key) if known.get(key) else True
            if not is_implied:
                stated[key] = True
                yield statement.format(name)
        implied = sympy.Dummy(**stated).assumptions0
        if lost := [f"{key}={value}" for key, value in sorted(known.items()) if implied.get(key) != value]:
            raise self._error(f"the language cannot state of `{name}` that {', '.join(lost)}.")
        if isinstance(symbol, sympy.IndexedBase) and not shape and len(stated) > 1:
            raise self._error(
                f"`{name}` carries assumptions but no shape. Give it one: `IndexedBase(..., shape=(n,))`."
            )

    def _binder(self, expr: Any, bound: dict[Any, str]) -> str | None:
        if isinstance(expr, sympy.Integral):
            return self._integral(expr, bound)
        if not isinstance(expr, (sympy.Sum, sympy.Product)):
            return None
        loops = ""
        for index, first, last in reversed(expr.limits):
            name = self._new_name(index, expr, bound)
            loops += f" for {name} in range({self.text(first, bound)}, {self.text(last + 1, bound)})"
            bound = {**bound, index: name}
        return f"{'sum' if isinstance(expr, sympy.Sum) else 'prod'}({self.text(expr.function, bound)}{loops})"

    def _integral(self, expr: Any, bound: dict[Any, str]) -> str:
        if any(len(limit) != 3 for limit in expr.limits):
            raise self._error("an `Integral` needs both of its ends.")
        *inner, (x, start, stop) = expr.limits
        name = self._new_name(x, expr, bound)
        integrand = self.text(sympy.Integral(expr.function, *inner) if inner else expr.function, {**bound, x: name})
        return f"integral({integrand}, {name}, {self.text(start, bound)}, {self.text(stop, bound)})"

    def _new_name(self, index: Any, expr: Any, bound: dict[Any, str]) -> str:
        """The name of a bound symbol, which no other symbol of the expression has."""
        own = index.label if isinstance(index, sympy.Idx) else index
        taken = {self._name(other.name) for other in expr.atoms(sympy.Symbol, sympy.MatrixSymbol) - {own}}
        name = self._name(index.name)
        while name in taken or name in bound.values() or name in _CONSTANTS.values():
            name += "1"
        return name

    def _compound(self, expr: Any, bound: dict[Any, str]) -> str:
        self._refuse_other_meanings(expr)
        kind = type(expr)
        if kind is sympy.Mul:
            return self._quotient(expr, bound)
        parts = [self.text(part, bound) for part in _parts(expr)]
        if kind is sympy.Pow and expr.exp is sympy.S.Half:
            return f"sqrt({parts[0]})"
        if kind in _JOINED:
            return f"({_JOINED[kind].join(parts)})"
        if kind in _CALLS or isinstance(expr, AppliedUndef):
            return f"{_CALLS.get(kind) or self._name(kind.__name__)}({', '.join(parts)})"
        match expr:
            case sympy.Ne() if expr.lhs.is_Matrix or expr.rhs.is_Matrix:
                return f"(not {parts[0]} == {parts[1]})"
            case sympy.core.relational.Relational():
                return f"({parts[0]} {expr.rel_op} {parts[1]})"
            case sympy.Indexed() | sympy.matrices.expressions.matexpr.MatrixElement():
                return f"{parts[0]}[{', '.join(parts[1:])}]"
            case sympy.Not():
                return f"(not {parts[0]})"
            case sympy.Implies():
                return f"(not {parts[0]} or {parts[1]})"
            case sympy.Contains() if expr.args[1] is sympy.Integers:
                return f"({parts[0]} in integers)"
            case sympy.Derivative() if expr.derivative_count.is_Integer and expr.derivative_count < DEPTH:
                return f"diff({', '.join(parts)})"
            case sympy.Limit():
                side = "" if expr.args[2].is_infinite else f', "{expr.args[3]}"'
                return f"limit({', '.join(parts)}{side})"
            case sympy.Piecewise():
                cases = [f"{value} if {test} else " for value, test in zip(parts[::2], parts[1::2], strict=True)]
                return f"({''.join(cases[:-1])}{parts[-2] if parts[-1] == 'True' else cases[-1] + '0/0'})"
            case sympy.MatMul():
                factors = [(part, argument.is_Matrix) for part, argument in zip(parts, expr.args, strict=True)]
                matrices = " @ ".join(part for part, is_matrix in factors if is_matrix)
                return f"({''.join(f'{part}*' for part, is_matrix in factors if not is_matrix)}({matrices}))"
            case sympy.Transpose():
                return f"{parts[0]}.T"
            case sympy.MatPow() if expr.exp.is_Integer and 0 < abs(expr.exp) < DEPTH:
                power = " @ ".join(parts[:1] * abs(int(expr.exp)))
                return f"({power})" if expr.exp > 0 else f"inv({power})"
            case sympy.Order() if len(expr.variables) == 1:
                return f"O({parts[0]}, ({parts[1]}, {parts[2]}))"
        raise self._error(f"SymPy's `{shortened(kind.__name__)}` has no counterpart here. Write the claim as text.")

    def _refuse_other_meanings(self, expr: Any) -> None:
        """Some expressions have a text that the language would read as something else."""
        kind = type(expr)
        if isinstance(expr, AppliedUndef) and (name := self._name(kind.__name__)) in FUNCTIONS:
            raise self._error(f"the undefined function `{name}` has the name of a built-in one. Rename it.")
        if (kind is sympy.Pow or kind in FUNCTIONS.values()) and any(part.is_Matrix for part in expr.args):
            raise self._error(
                f"SymPy's `{kind.__name__}` of a matrix has no counterpart here. To apply it to each entry, write text."
            )

    def _quotient(self, product: Any, bound: dict[Any, str]) -> str:
        above, below = [], []
        for factor in product.args:
            if factor.is_Pow and factor.exp is sympy.S.NegativeOne:
                below.append(f"/{self.text(factor.base, bound)}")
            else:
                above.append(self.text(factor, bound))
        return f"({'*'.join(above) or 1}{''.join(below)})"


def _parts(expr: Any) -> list[Any]:
    """The arguments that are expressions in their own right."""
    match expr:
        case sympy.Derivative() if expr.derivative_count.is_Integer and expr.derivative_count < DEPTH:
            return [expr.expr, *expr.variables]
        case sympy.Piecewise():
            return [part for case in expr.args for part in case.args]
        case sympy.Order():
            return [expr.expr, *expr.variables, *expr.point]
        case sympy.Add():
            return sorted(expr.args, key=lambda term: term.is_Number)
        case sympy.Subs() | sympy.Lambda():
            return []
        case sympy.Limit():
            return list(expr.args[:3])
        case sympy.Contains() | sympy.Inverse() | sympy.Derivative():
            return list(expr.args[:1])
    return list(expr.args)
