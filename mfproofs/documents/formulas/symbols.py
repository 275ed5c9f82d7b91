"""The signs and words of mathematical notation, by the part that they play."""


def _commands(words: str) -> frozenset[str]:
    return frozenset("\\" + word for word in words.split())


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in GREEK


def unbolded(text: str) -> str:
    return text.partition("{")[2][:-1] if text.startswith(BOLD) else text


GREEK = _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi
    rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
    Omega varGamma varDelta varTheta varLambda varPi varSigma varPhi varPsi varOmega ell hbar imath jmath aleph
    triangle varAlpha varBeta varEpsilon varZeta varEta varIota varKappa varMu varNu varRho varTau varChi
    omicron wp beth gimel daleth mho"""
)
FONTS = _commands("mathbf boldsymbol mathcal mathscr mathbb mathfrak mathsf mathtt")
UPRIGHT = _commands("mathrm operatorname mathit gls")
INCREMENTS = {sign: r"\mathop" + sign for sign in (r"\Delta", r"\delta")}
"""Each as a letter, and as the mark of an increment, which makes a new name as an accent does."""

ACCENTS = _commands(
    "hat bar overline underline tilde widetilde vec dot ddot check breve acute grave mathring overrightarrow"
).union(INCREMENTS.values())
BOLD_FONTS = _commands("mathbf boldsymbol")
BOLD = (*sorted(BOLD_FONTS), r"\vec")
VARIANTS = ((r"\epsilon", r"\varepsilon"), (r"\phi", r"\varphi"), (r"\theta", r"\vartheta"), ("*", r"\star"))
"""Spellings that some authors mix up, and others keep for different things."""

INEQUALITIES = ("<", "<=", ">", ">=")
COMPARISONS = {
    "=": "=", r"\coloneqq": ":=", r"\eqqcolon": "=:", r"\equiv": "≡", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=",
    r"\ne": "!=", r"\approx": "≈", r"\simeq": "≈", r"\cong": "≈", r"\propto": "∝", r"\lesssim": "≲", r"\gtrsim": "≳",
    r"\ll": "≪", r"\gg": "≫", r"\asymp": "≍", r"\preceq": "≼", r"\succeq": "≽", r"\prec": "≺", r"\succ": "≻",
    r"\doteq": "≈", r"\lt": "<", r"\gt": ">",
}  # fmt: skip
RELATIONS = COMPARISONS | {
    r"\in": "in", r"\notin": "not in", r"\sim": "~", r"\to": "to", r"\mapsto": "mapsto", r"\subset": "subset",
    r"\subseteq": "subset", r"\supset": "superset", r"\supseteq": "superset", r"\perp": "perp", r"\leftarrow": "gets",
    r"\gets": "gets", r"\downarrow": "down", r"\uparrow": "up", r"\longrightarrow": "to", r"\xrightarrow": "to",
    r"\subsetneq": "subset", r"\supsetneq": "superset", r"\nleq": "denied", r"\ngeq": "denied", r"\nless": "denied",
    r"\ngtr": "denied", r"\npreceq": "denied", r"\nsucceq": "denied", r"\nprec": "denied", r"\nsucc": "denied",
    r"\nequiv": "denied", r"\nsubseteq": "denied", r"\searrow": "down", r"\nearrow": "up",
}  # fmt: skip
SEMIDEFINITE = ("≼", "≽", "≺", "≻")
CONNECTIVES = _commands("implies iff impliedby therefore Leftarrow leftrightarrow longleftrightarrow")
QUANTIFIERS = _commands("forall exists")
TIMES = _commands("cdot times ast") | {"*", "."}
INFIXES = _commands("circ otimes odot oplus cup cap setminus backslash wedge vee land lor star bmod mod bullet")
INFIXES |= _commands("sharp veebar barwedge diamond sqcup sqcap uplus ominus oslash boxplus boxtimes ltimes rtimes")
SIGNS = _commands("top intercal dagger star ast prime circ perp bot sharp uparrow downarrow cdot bullet emptyset")
SIGNS |= _commands("varnothing pm") | {"*", "+", "-"}
TRANSPOSES = (r"\top", r"\intercal", r"\mathrm{T}", r"\mathsf{T}", r"\mathbf{T}", r"\mathrm{t}", r"\mathtt{T}", "T")
STARS = ("*", r"\star", r"\ast")
BRACES = _commands("underbrace overbrace underbracket")
DOTS = _commands("dots vdots ddots")

FOLDS = {
    r"\sum": "sum", r"\prod": "prod", r"\max": "max", r"\min": "min", r"\sup": "sup", r"\inf": "inf", r"\lim": "lim",
    r"\limsup": "limsup", r"\liminf": "liminf", r"\argmax": "argmax", r"\argmin": "argmin", r"\bigcup": "union",
    r"\bigcap": "intersection", r"\bigotimes": "tensor", r"\bigoplus": "direct sum",
}  # fmt: skip
INTEGRALS = _commands("int iint iiint oint")
FUNCTIONS = {
    word: word for word in "exp log sqrt sin cos tan sinh cosh tanh cot coth sec csc det erf erfc logit diag".split()  # noqa: SIM905
} | {
    "ln": "ln", "lg": "lg", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "tr": "trace", "Tr": "trace",
    "trace": "trace", "Trace": "trace", "sgn": "sign", "sign": "sign", "expit": "sigmoid", "sigmoid": "sigmoid",
    "Det": "det", "Diag": "diag", "logdet": "logdet", "arsinh": "asinh", "arcsinh": "asinh", "asinh": "asinh",
    "artanh": "atanh", "arctanh": "atanh", "atanh": "atanh", "arcosh": "acosh", "arccosh": "acosh", "acosh": "acosh",
    "softplus": "softplus", "digamma": "digamma", "ReLU": "relu", "relu": "relu", "abs": "abs",
}  # fmt: skip
MOMENTS = {
    r"\mathbb{E}": "E", r"\mathrm{E}": "E", r"\mathsf{E}": "E", r"\mathbf{E}": "E",
    r"\boldsymbol{E}": "E", r"\mathrm{IE}": "E", r"\mathrm{Var}": "Var",
    r"\mathrm{var}": "Var", r"\mathbb{V}": "Var", r"\mathsf{V}": "Var",
    r"\mathrm{Cov}": "Cov", r"\mathrm{cov}": "Cov",
}  # fmt: skip
PLAIN_OPERATORS = _commands("Pr dim ker deg gcd arg Re Im hom angle")
PREFIXES = frozenset(
    rf"\mathrm{{{word}}}"
    for word in "d dim ker deg arg Re Im rank rk vol Vol vec diam supp span dom conv card nnz div curl grad".split()  # noqa: SIM905
)
"""Operators that act on the next factor with no bracket."""

CUSTOMARY = {
    r"\E": r"\mathbb{E}", r"\P": r"\mathbb{P}", r"\R": r"\mathbb{R}", r"\eps": r"\epsilon", r"\Var": r"\mathrm{Var}",
    r"\Cov": r"\mathrm{Cov}", r"\KL": r"\mathrm{KL}", r"\rank": r"\mathrm{rank}",
}  # fmt: skip
"""What nearly everyone means by these macros, for when their definitions are not at hand."""

PROBABILITIES = frozenset(
    {r"\mathbb{P}", r"\mathrm{Pr}", r"\mathrm{P}", r"\mathsf{P}", r"\mathrm{Prob}", r"\mathrm{IP}"}
)
CONSTANT_WORDS = frozenset(rf"\mathrm{{{word}}}" for word in ("const", "constant", "Const", "cst", "cte", "constants"))

BRACKETS = {
    "(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil",
    r"\lvert": r"\rvert", r"\lVert": r"\rVert", r"\llbracket": r"\rrbracket",
}  # fmt: skip
BARS = {"|": "|", r"\|": r"\|", r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}
