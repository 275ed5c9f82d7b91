"""Lists, blocks, slices and norms as claim language."""

from collections.abc import Callable

from mfproofs.language.grammar import ATOM, CASES
from mfproofs.terms.tree import ZERO, Array, Expr, MatrixOp


def array_text(node: MatrixOp, text: Callable[[Expr, int], str]) -> str:
    """`text` writes a part, in brackets if it binds more loosely than its second argument."""

    def listed(parts: tuple[Expr, ...]) -> str:
        return ", ".join([text(part, CASES) for part in parts])

    match node.name, node.args:
        case "transpose", (matrix,):
            return f"{text(matrix, ATOM)}.T"
        case "stack" | "block_row", parts:
            return f"[{listed(parts)}]"
        case ("block", parts) | ("concatenate", (_, _, *_) as parts):
            return f"{node.name}([{listed(parts)}])"
        case "block_diag", (Array() as blocks,):
            return f"block_diag({text(blocks, CASES)[1:-1]})"
        case "subarray", (array, *_):
            return f"{text(array, ATOM)}[{listed(node.args[1:])}]"
        case "slice", (start, *_):
            return f"{'' if start is ZERO else text(start, CASES)}:{listed(node.args[1:])}"
        case "pnorm", parts:
            return f"norm({listed(parts)})"
        case "operator_norm", parts:
            return f"norm({listed(parts)}, 2)"
    return f"{node.name}({listed(node.args)})"
