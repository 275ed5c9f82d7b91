r"""A tree as LaTeX, for legends and hints. What an author typed is copied from the source instead, where it can be.

>>> from mfproofs.documents.formulas.nodes import TWO, make, name
>>> latex(make("power", make("add", name("a"), make("neg", name(r"\beta"))), TWO))
'(a - \\beta)^{2}'
"""

from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.formulas.symbols import ACCENTS, FOLDS, RELATIONS

_SIGNS = {meaning: sign for sign, meaning in reversed(RELATIONS.items())}
_FOLDS = {meaning: sign for sign, meaning in FOLDS.items()} | {"column": r"\operatorname{column}"}
_CONSTANTS = {"pi": r"\pi", "oo": r"\infty"}
_COMPOUND = ("mul", "div", "power", "label", "fold", "transpose", "derivative", "gradient")
_FORMS = {
    "div": r"\frac{{{0}}}{{{1}}}", "abs": "|{0}|", "floor": r"\lfloor {0} \rfloor", "ceil": r"\lceil {0} \rceil",
    "set": r"\{{{0}\}}", "group": "({0})", "inner": r"\langle {all} \rangle", "list": "{all}", "row": "{all}",
    "matrix": "[{all}]", "cases": r"\{{{all}\}}", "dots": r"\dots", "nothing": "", "unread": r"\square",
    "range": "{0} = {1}}}^{{{2}", "member": r"{0} \in {1}", "integral": r"\int_{{{1}}}^{{{2}}} {3} \, d{0}",
    "order": "{text}({0})", "property": "{text}({all})", "identity": "I", "hole": r"\cdot", "named": "{0}",
}  # fmt: skip


def latex(node: Node) -> str:
    parts = [latex(part) for part in node.parts]
    if node.kind in _FORMS:
        return (
            _FORMS[node.kind].format(*parts, all=", ".join(parts), text=node.text).replace("_{}", "").replace("^{}", "")
        )
    match node.kind:
        case "add":
            return " + ".join(parts).replace("+ -", "- ")
        case "constant":
            return _CONSTANTS.get(node.text, node.text)
        case "neg":
            return "-" + _factor(node.parts[0])
        case "mul":
            return " ".join(map(_factor, node.parts))
        case "sub":
            base = f"({parts[0]})" if node.parts[0].kind == "sub" else _base(node.parts[0])
            return f"{base}_{{{','.join(parts[1:])}}}"
        case "power" | "sup" | "label":
            return f"{_base(node.parts[0])}^{{{parts[1]}}}"
        case "transpose":
            return rf"{_base(node.parts[0])}^\top"
        case "call":
            head = f"({parts[0]})" if node.parts[0].kind in ("add", "neg", "mul", "infix") else parts[0]
            return f"{head}({', '.join(parts[1:])})"
        case "norm":
            return rf"\|{parts[0]}\|" + (f"_{{{node.text}}}" if node.text else "")
        case "function":
            return (
                rf"\sqrt{{{parts[0]}}}" if node.text == "sqrt" else rf"\operatorname{{{node.text}}}({', '.join(parts)})"
            )
        case "infix" if (sign := node.text.rstrip("_^")) != node.text:
            scripts = "".join(f"{mark}{{{part}}}" for mark, part in zip(node.text[len(sign) :], parts[2:], strict=True))
            return f" {sign}{scripts} ".join(map(_factor, node.parts[:2]))
        case "infix" if len(parts) == 1 and node.text in ACCENTS:
            return f"{node.text}{{{parts[0]}}}"
        case "infix":
            return f" {node.text} ".join(map(_factor, node.parts))
        case "or":
            return r" \text{ or } ".join(parts)
        case "relation" | "given":
            return f" {_SIGNS.get(node.text, node.text)} ".join(parts)
        case "fold":
            parts[0] = parts[0].replace(r"\in ", r"\to ", 1) if node.text == "lim" else parts[0]
            body = f"[{parts[1]}] {_factor(node.parts[2])}" if node.parts[1] else _factor(node.parts[2])
            sign = _FOLDS.get(node.text, rf"\operatorname{{{node.text}}}")
            return f"{sign}_{{{parts[0]}}} {body}".replace(r" \in }", "}")
        case "derivative":
            return "".join(rf"\partial_{{{variable}}} " for variable in parts[1:]) + _factor(node.parts[0])
        case "slope":
            return rf"\partial_{{{parts[1]}}} {_factor(node.parts[0])} |_{{{parts[1]} = 0}}"
        case "forall":
            return latex(node.parts[0].parts[-1])
        case "gradient":
            return (
                r"\nabla"
                + "^2" * bool(node.text)
                + (f"_{{{parts[1]}}} " if parts[1] and node.parts[0].parts[1:] != node.parts[1:] else " ")
                + _factor(node.parts[0])
            )
        case "moment":
            head = r"\mathbb{E}" if node.text == "E" else rf"\mathrm{{{node.text}}}"
            condition = rf" \mid {parts[1]}" if parts[1] else ""
            return f"{head}{f'_{{{parts[0]}}}' if parts[0] else ''}[{', '.join(parts[2:])}{condition}]"
    return node.text


def _factor(node: Node) -> str:
    return f"({latex(node)})" if node.kind in ("add", "neg", "infix") else latex(node)


def _base(node: Node) -> str:
    return f"({latex(node)})" if node.kind in _COMPOUND else _factor(node)
