"""What all chapters share."""

import mfproofs as mf

paper = mf.Paper(
    "Gradient descent",
    about="To minimise a function f of d variables, step against its gradient. How close is one after T steps?",
    assume=["f in functions(reals(d))", "z in reals(d)", "t in integers", "t >= 0", "T in integers", "T >= 1"],
)
