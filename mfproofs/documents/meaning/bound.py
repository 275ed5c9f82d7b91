r"""The variable of a fold or an integral as one plain name, and the terms with its letter that move with it."""

from mfproofs.documents.formulas.indices import is_particular
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import ONE, Node, Unread, make, name, replace, substitute
from mfproofs.documents.formulas.symbols import unbolded
from mfproofs.documents.meaning.patterns import affine, occurrences, script_names
from mfproofs.documents.meaning.usage import root

_STRETCHES = ("given", "neg")


def named(variable: Node, *trees: Node, is_number: bool) -> tuple[Node, ...]:
    """A name for a bound variable, and the trees that it reaches with that name in them."""
    scope = make("list", *trees)
    if variable.kind == "name":
        plain, scope = _apart(variable, _in_font_of(variable, scope), is_number)
    else:
        plain = _as_name(variable, scope)
        scope = _with_entries(replace(scope, variable, plain), variable, plain)
    return plain, *scope.parts


def as_typed(text: str) -> str:
    """A bound name without the braces that set it apart."""
    return text[1:-1] if text.startswith("{") else text


def _apart(variable: Node, scope: Node, is_number: bool) -> tuple[Node, Node]:
    """Beside an `x_0` or `x^*` that does not move with it, a bound `x` is `{x}`, which prints the same."""
    nodes, other = list(scope.walk()), name(f"{{{variable.text}}}")
    scripted = {node for node in nodes if node.kind in ("sub", "label") and node.parts[0] == variable}
    if is_number:
        # A number has no entries, but it has a positive part `x_+`.
        namesakes = {
            node for node in scripted if is_particular(node) or (node.kind == "sub" and "sign" not in node.kinds)
        }
    else:
        namesakes = set() if make("sub", variable, ONE) in scripted else set(filter(is_particular, scripted))

    def renamed(node: Node) -> Node:
        if variable.text not in node.free or variable.text in node.binds:
            return node
        if node in namesakes:
            return node.having(variable, *map(renamed, node.parts[1:]))
        return other.at(node.span) if node == variable else node.map(renamed)

    if not namesakes or any(variable.text in node.norm_indices for node in nodes):
        return variable, scope
    return other.at(variable.span), renamed(scope)


def _as_name(variable: Node, scope: Node) -> Node:
    r"""A name to stand for one such as `x_i` or `\sigma^2`, unless something may depend on it through its letter."""
    base = root(variable.parts[0] if variable.kind == "power" else variable)
    if base.kind != "name":
        raise Unread(f"`{latex(variable)}` is no variable to sum or integrate over")
    if is_rebound(variable, scope):
        raise Unread(f"the index of the bound `{latex(variable)}` is bound again")
    plain = name(latex(variable))
    rest = list(replace(scope, variable, plain).walk())
    scripted = [node for node in rest if node.kind in ("sub", "label") and node.parts[0] == base]
    if rest.count(base) > len(scripted) or (variable.kind == "power" and variable.parts[0] in rest):
        raise Unread(f"`{latex(base)}` may depend on the bound `{latex(variable)}`")
    return plain


def is_rebound(variable: Node, scope: Node) -> bool:
    return any(node.binds & script_names(variable) and variable in node.walk() for node in scope.walk())


def _in_font_of(variable: Node, scope: Node) -> Node:
    r"""A bound `\theta` that is bold only under the sign, or only in the body, is one name."""
    body = scope.parts[-1]
    if variable.text in body.free:
        return scope
    operands = {node.text for node, _ in occurrences(body) if node.kind == "name" and node.text in body.free}
    return substitute(
        scope, {text: variable.at(None) for text in operands if unbolded(text) == unbolded(variable.text)}
    )


def _with_entries(scope: Node, variable: Node, plain: Node) -> Node:
    r"""`z_t` moves with a bound `z_{1:T}` or `z_{-i}`. So do those, and the `z_i` of `\prod_i`, with a bound `z_t`."""
    if variable.kind != "sub":
        return scope
    own, running = variable.parts[-1], scope.names - scope.free
    for entry in dict.fromkeys(node for node in scope.walk() if node.kind == "sub" and node.parts[0] == root(variable)):
        index, stretch = (entry.parts[-1], own) if own.kind in _STRETCHES else (own, entry.parts[-1])
        is_apart = _is_outside(index, stretch) if stretch.kind in _STRETCHES else running.isdisjoint(stretch.names)
        if not is_apart:
            scope = replace(scope, entry, make("label", entry, plain))
    return scope


def _is_outside(index: Node, stretch: Node) -> bool:
    """Whether it plainly is not among `-i` or `a : b`."""
    if stretch.kind == "neg":
        return index == stretch.parts[0]
    ends = index.parts if index.kind == "given" else (index,)
    pairs = ((ends[0], stretch.parts[-1]), (stretch.parts[0], ends[-1]))
    gaps = (affine(make("add", later, make("neg", earlier))) or {} for later, earlier in pairs)
    return any(gap.keys() == {""} and gap[""] > 0 for gap in gaps)
