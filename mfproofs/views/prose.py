"""An author's prose for a page: text, with the mathematics between dollar signs typeset.

>>> print(prose("If $x$ costs $5 < $6"))
If <math><mi>x</mi></math> costs $5 &lt; $6
"""

import re

from markupsafe import Markup, escape

from mfproofs.views.mathml import typeset_latex

# As in Pandoc, a formula touches both of its dollars, and no digit follows it.
_FORMULA = re.compile(r"\$(?=\S)([^$]*[^$\s\\])\$(?!\d)")


def prose(text: str) -> Markup:
    pieces = enumerate(_FORMULA.split(text))
    return Markup().join(typeset_latex(piece) if place % 2 else escape(piece) for place, piece in pieces)
